//! The ways that logs write a time. Every line has one, so they are read by hand, without format strings.

use std::cell::Cell;

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use crate::model::Time;

const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// Reads the times of one file.
pub struct Clock {
    /// When the file was last written, which gives syslog's times their year.
    modified: Time,
    /// The last local minute that was looked up in the time zone.
    last_minute: Cell<Option<(NaiveDateTime, Time)>>,
    /// Milliseconds until the clock shows that minute again, or 0.
    repeats_after: Cell<i64>,
}

/// The text that is still to be read.
struct Rest<'a>(&'a [u8]);

impl Clock {
    pub fn new(modified: Time) -> Clock {
        Clock { modified, last_minute: Cell::new(None), repeats_after: Cell::new(0) }
    }

    /// The time that `text` starts with, and what follows it.
    pub fn leading<'a>(&self, text: &'a [u8]) -> Option<(Time, &'a [u8])> {
        let mut rest = Rest(text);
        let day = match text {
            [b'A'..=b'Z', ..] => self.yearless_day(&mut rest)?,
            [_, _, b'/' | b'-', ..] => rest.day_first()?,
            _ => rest.year_first()?,
        };
        rest.any_of(b"T :_")?;
        let hour = rest.digits(2).or_else(|| rest.digits(1))?;
        let minute = rest.any_of(b":").and_then(|_| rest.digits(2))?;
        let millis = rest.any_of(b":").and_then(|_| rest.digits(2))? * 1000 + rest.fraction();
        let minute = day.and_hms_opt(rest.hour_of_day(hour), minute, 0)?;
        let start = match rest.zone() {
            Some(offset) => Time(minute.and_utc().timestamp_millis() - offset * Time::MINUTE),
            None => self.local(minute)?,
        };
        Some((start.plus(millis.into()), rest.0))
    }

    /// The value of a time field: text, or a count since 1970 whose size tells its unit.
    pub fn value(&self, text: &[u8]) -> Option<Time> {
        let whole = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if whole < 10 {
            return self.leading(text).map(|(time, _)| time);
        }
        let number = |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        match whole {
            10 => Some(Time(number(&text[..10]) * 1000 + i64::from(Rest(&text[10..]).fraction()))),
            13 | 16 | 19 => Some(Time(number(&text[..13]))),
            _ => None,
        }
    }

    /// For the time that was just read: how much later it may be, if the clock showed it twice.
    pub fn repeats_after(&self, time: Time) -> i64 {
        let is_local =
            || self.last_minute.get().is_some_and(|(_, start)| (start..start.plus(Time::MINUTE)).contains(&time));
        Some(self.repeats_after.get()).filter(|millis| *millis != 0 && is_local()).unwrap_or(0)
    }

    /// `Jan  4`: the last such day that is not after the file was written.
    fn yearless_day(&self, rest: &mut Rest) -> Option<NaiveDate> {
        let month = rest.month()?;
        rest.any_of(b" ")?;
        rest.any_of(b" ");
        let day = rest.digits(2).or_else(|| rest.digits(1))?;
        let latest = self.modified.plus(2 * Time::DAY).local().date_naive();
        (0..=4).filter_map(|back| NaiveDate::from_ymd_opt(latest.year() - back, month, day)).find(|it| *it <= latest)
    }

    fn local(&self, minute: NaiveDateTime) -> Option<Time> {
        if self.last_minute.get().is_none_or(|(last, _)| last != minute) {
            let (first, last) = Time::readings(minute)?;
            self.last_minute.set(Some((minute, first)));
            self.repeats_after.set(last.0 - first.0);
        }
        self.last_minute.get().map(|(_, time)| time)
    }
}

impl Rest<'_> {
    /// `2027-01-04` or `2027/01/04`.
    fn year_first(&mut self) -> Option<NaiveDate> {
        let year = self.digits(4)?;
        let month = self.any_of(b"-/").and_then(|_| self.digits(2))?;
        NaiveDate::from_ymd_opt(year as i32, month, self.any_of(b"-/").and_then(|_| self.digits(2))?)
    }

    /// `04/Jan/2027` or `04-Jan-2027`.
    fn day_first(&mut self) -> Option<NaiveDate> {
        let day = self.digits(2)?;
        let month = self.any_of(b"-/").and_then(|_| self.month())?;
        NaiveDate::from_ymd_opt(self.any_of(b"-/").and_then(|_| self.digits(4))? as i32, month, day)
    }

    fn month(&mut self) -> Option<u32> {
        let (name, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        MONTHS.iter().zip(1..).find(|(month, _)| **month == name).map(|(_, number)| number)
    }

    /// In milliseconds.
    fn fraction(&mut self) -> u32 {
        let [b'.' | b',', rest @ ..] = self.0 else { return 0 };
        let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        if !digits.is_empty() {
            self.0 = after;
        }
        digits.iter().zip([100, 10, 1]).map(|(digit, worth)| u32::from(digit - b'0') * worth).sum()
    }

    /// Takes `AM` or `PM` into account, if it comes next.
    fn hour_of_day(&mut self, hour: u32) -> u32 {
        let rest = self.0.strip_prefix(b" ").or_else(|| self.0.strip_prefix("\u{202F}".as_bytes())).unwrap_or(self.0);
        let [half @ (b'A' | b'P' | b'a' | b'p'), b'M' | b'm', after @ ..] = rest else { return hour };
        if !(1..=12).contains(&hour) || after.first().is_some_and(|byte| !b" \t]:,|".contains(byte)) {
            return hour;
        }
        self.0 = after;
        hour % 12 + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 }
    }

    /// Minutes ahead of UTC.
    fn zone(&mut self) -> Option<i64> {
        if let Some(after) = [&b"Z"[..], b" UTC", b" GMT"].iter().find_map(|name| self.0.strip_prefix(*name)) {
            self.0 = after;
            return Some(0);
        }
        let mut zone = Rest(self.0);
        let is_apart = zone.any_of(b" ").is_some();
        let sign = if zone.any_of(b"+-")? == b'-' { -1 } else { 1 };
        let hours = zone.digits(2).filter(|hours| *hours <= 14)?;
        zone.any_of(b":");
        let minutes = zone.digits(2).or((!is_apart).then_some(0))?;
        self.0 = zone.0;
        Some(sign * i64::from(hours * 60 + minutes))
    }

    fn digits(&mut self, count: usize) -> Option<u32> {
        let (digits, rest) = self.0.split_at_checked(count)?;
        let add = |number, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + u32::from(digit - b'0'));
        let number = digits.iter().try_fold(0, add)?;
        self.0 = rest;
        Some(number)
    }

    fn any_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first))?;
        self.0 = rest;
        Some(*first)
    }
}
