//! Instants, and the ways that people name a stretch of time.

use std::fmt;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use chrono::{
    DateTime, Datelike, Days, Local, Months, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, TimeZone,
    Utc,
};

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

/// Both ends are included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Time {
    pub const MINUTE: i64 = 60_000;
    pub const DAY: i64 = 24 * 60 * Time::MINUTE;

    pub fn now() -> Time {
        SystemTime::now().into()
    }

    pub fn parse(rfc3339: &str) -> Option<Time> {
        DateTime::parse_from_rfc3339(rfc3339).ok().map(|time| Time(time.timestamp_millis()))
    }

    /// Reads a wall-clock time. One that a clock change skips moves an hour on, and one that it repeats is the first.
    pub fn from_local(time: NaiveDateTime) -> Option<Time> {
        Time::readings(time).map(|(first, _)| first)
    }

    /// The first and the last moment at which the clock shows `time`. They differ when it is put back.
    pub fn readings(time: NaiveDateTime) -> Option<(Time, Time)> {
        let resolve = |time| {
            let zoned = Local.from_local_datetime(&time);
            // chrono's order is not that of time, and it counts the moment of a change on both sides of it.
            let moments = [zoned.earliest()?, zoned.latest()?].map(|it| Time(it.timestamp_millis()));
            let shown = moments.into_iter().filter(|moment| moment.local().naive_local() == time);
            shown.clone().min().zip(shown.max()).or(Some((moments[0], moments[1])))
        };
        resolve(time).or_else(|| resolve(time.checked_add_signed(TimeDelta::hours(1))?))
    }

    pub fn local(self) -> DateTime<Local> {
        self.utc().into()
    }

    pub fn plus(self, millis: i64) -> Time {
        Time(self.0.saturating_add(millis))
    }

    fn utc(self) -> DateTime<Utc> {
        // Years 1970 to 9999 are what RFC 3339 and every time zone can express.
        DateTime::from_timestamp_millis(self.0.clamp(0, 253_402_128_000_000)).unwrap_or_default()
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Time {
        let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Time(elapsed.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl serde::Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Period {
    pub fn parse(since: Option<&str>, until: Option<&str>, now: Time) -> Result<Period> {
        let read = |name, text: &str| {
            stretch(text.trim(), now).with_context(|| {
                format!(
                    "`{name}` is not a time: {text:?}. Try 3h, 2d, 2 weeks ago, today, yesterday, last month, \
                     2026-03-01 or an RFC 3339 time"
                )
            })
        };
        let since = since.map(|text| read("since", text)).transpose()?.map(|(first, _)| first);
        let until = until.map(|text| read("until", text)).transpose()?.map(|(_, last)| last);
        if let (Some(since), Some(until)) = (since, until) {
            ensure!(since <= until, "`since` ({since}) is after `until` ({until}). Swap them");
        }
        Ok(Period { since, until })
    }

    pub fn is_bounded(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// An unknown time is only in the period that has no ends.
    pub fn contains(&self, time: Option<Time>) -> bool {
        self.overlaps(time, time)
    }

    pub fn overlaps(&self, first: Option<Time>, last: Option<Time>) -> bool {
        self.since.is_none_or(|since| last.is_some_and(|last| last >= since))
            && self.until.is_none_or(|until| first.is_some_and(|first| first <= until))
    }
}

/// The first and last instants that `text` names.
fn stretch(text: &str, now: Time) -> Option<(Time, Time)> {
    let words = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((first, after)) = days(&words, now.local().date_naive()) {
        let midnight = |day: NaiveDate| Time::from_local(day.and_time(NaiveTime::MIN));
        return Some((midnight(first)?, midnight(after)?.plus(-1)));
    }
    let instant = Time::parse(text).or_else(|| wall_clock(text)).or_else(|| ago(&words, now))?;
    Some((instant, instant))
}

/// A named run of days: its first, and the one after its last.
fn days(words: &str, today: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
    let run = |first: NaiveDate, days| Some((first, first.checked_add_days(Days::new(days))?));
    let months = |first: NaiveDate, months| Some((first, first.checked_add_months(Months::new(months))?));
    let monday = today.checked_sub_days(Days::new(today.weekday().num_days_from_monday().into()))?;
    match words {
        "today" => run(today, 1),
        "yesterday" => run(today.pred_opt()?, 1),
        "this week" => run(monday, 7),
        "last week" => run(monday.checked_sub_days(Days::new(7))?, 7),
        "this month" => months(today.with_day(1)?, 1),
        "last month" => months(today.with_day(1)?.checked_sub_months(Months::new(1))?, 1),
        "this year" => months(today.with_ordinal(1)?, 12),
        "last year" => months(NaiveDate::from_yo_opt(today.year() - 1, 1)?, 12),
        _ => {
            let date = |text: &str| text.replace('/', "-").parse().ok().filter(|day: &NaiveDate| day.year() >= 1000);
            date(words).map_or_else(|| months(date(&format!("{words}-01"))?, 1), |day| run(day, 1))
        }
    }
}

fn wall_clock(text: &str) -> Option<Time> {
    let text = text.replacen('T', " ", 1);
    let parse = |format| NaiveDateTime::parse_from_str(&text, format).ok();
    Time::from_local(["%F %T%.f", "%F %R"].into_iter().find_map(parse)?)
}

fn ago(words: &str, now: Time) -> Option<Time> {
    if words == "now" {
        return Some(now);
    }
    let words = words.trim_end_matches(" ago").trim_start_matches("last ").trim_start_matches("past ");
    let (count, unit) = match words.strip_prefix("a ").or(words.strip_prefix("an ")) {
        Some(unit) => ("1", unit),
        None => words.split_at(words.find(|c: char| !c.is_ascii_digit())?),
    };
    let count: u32 = count.parse().ok()?;
    let months_back = |months| Some(Time(now.local().checked_sub_months(Months::new(months))?.timestamp_millis()));
    let millis = match unit.trim() {
        "s" | "sec" | "secs" | "second" | "seconds" => 1000,
        "m" | "min" | "mins" | "minute" | "minutes" => Time::MINUTE,
        "h" | "hr" | "hrs" | "hour" | "hours" => 60 * Time::MINUTE,
        "d" | "day" | "days" => Time::DAY,
        "w" | "week" | "weeks" => 7 * Time::DAY,
        "mo" | "month" | "months" => return months_back(count),
        "y" | "year" | "years" => return months_back(count.checked_mul(12)?),
        _ => return None,
    };
    Some(now.plus(-i64::from(count) * millis))
}
