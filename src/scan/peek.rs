//! A look at the first keys of a JSON document, without parsing it.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::probe::{self, Probe, Window, shifted};

/// A cursor that only goes forward. Every step gives `None` where the text is not what it expects, and the caller
/// then falls back on parsing. Strings come as written, escapes included.
#[derive(Clone, Copy)]
pub struct Peek<'a>(&'a [u8]);

/// Two bytes and then a quote, unless they are a lone backslash's way of escaping it.
#[derive(Clone, Copy)]
struct BeforeQuote;

impl<'a> Peek<'a> {
    /// Starts before the first key of an object.
    pub fn object(document: &'a [u8]) -> Option<Peek<'a>> {
        let mut peek = Peek(document);
        peek.enter(b'{')?;
        Some(peek)
    }

    /// Starts in the middle of an object, before a key.
    pub fn at(text: &'a [u8]) -> Peek<'a> {
        Peek(text)
    }

    /// Steps into the value at the cursor, which must start with `opener`.
    #[inline(always)]
    pub fn enter(&mut self, opener: u8) -> Option<()> {
        loop {
            let (&byte, rest) = self.0.split_first()?;
            if byte != opener && !byte.is_ascii_whitespace() {
                return None;
            }
            self.0 = rest;
            if byte == opener {
                return Some(());
            }
        }
    }

    /// Reads the next key, and stops before its value.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a [u8]> {
        self.enter(b',');
        let key = self.string()?;
        self.enter(b':')?;
        Some(key)
    }

    /// Goes on to the value of `name`, as long as only scalars stand before it.
    #[inline(always)]
    pub fn find(&mut self, name: &str) -> Option<&mut Self> {
        while !self.takes_key(name) && self.key()? != name.as_bytes() {
            self.skip_scalar()?;
        }
        Some(self)
    }

    /// Steps over `name` if it is the next key and written compactly. That is much faster than reading any key.
    #[inline(always)]
    pub fn takes_key(&mut self, name: &str) -> bool {
        let text = self.0.strip_prefix(b",").unwrap_or(self.0);
        let rest = text.strip_prefix(b"\"").and_then(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"\":"));
        rest.map(|rest| self.0 = rest).is_some()
    }

    /// Steps over those of these keys that come next, in this order. It only saves time.
    #[inline(always)]
    pub fn skip_usual<const N: usize>(&mut self, names: [&str; N]) -> Option<&mut Self> {
        for name in names {
            if self.takes_key(name) {
                self.skip_scalar()?;
            }
        }
        Some(self)
    }

    #[inline(always)]
    pub fn string(&mut self) -> Option<&'a [u8]> {
        self.enter(b'"')?;
        let (text, rest) = self.0.split_at(short_string(self.0).or_else(|| long_string(self.0))?);
        self.0 = &rest[1..];
        Some(text)
    }

    #[inline(always)]
    pub fn skip_scalar(&mut self) -> Option<()> {
        match self.rest().first()? {
            b'"' => self.string().map(drop),
            _ => {
                let is_past = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.');
                self.0 = &self.rest()[self.rest().iter().position(is_past).filter(|length| *length > 0)?..];
                Some(())
            }
        }
    }

    /// The text from the value at the cursor on.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.0.trim_ascii_start()
    }
}

impl Probe for BeforeQuote {
    #[inline(always)]
    fn differences<S: Simd>(self, simd: S, window: &Window) -> u8x64<S> {
        let is_escaped = shifted(simd, window, 1).simd_eq(b'\\') & !shifted(simd, window, 0).simd_eq(b'\\');
        is_escaped.select(u8x64::splat(simd, 1), shifted(simd, window, 2) ^ b'"')
    }
}

/// The length of the string that `text` starts in, if it is short and has no quote in it. Keys and ids are too short
/// for a probe to earn its call, so their bytes are compared a word at a time.
#[inline]
fn short_string(text: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    for (place, word) in text.as_chunks::<8>().0.iter().take(6).enumerate() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            let length = place * 8 + zeros.trailing_zeros() as usize / 8;
            return (!text[..length].ends_with(b"\\")).then_some(length);
        }
    }
    None
}

#[inline(never)]
fn long_string(text: &[u8]) -> Option<usize> {
    let closes = |at: usize| {
        text.get(at) == Some(&b'"') && text[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0
    };
    (0..2).find(|at| closes(*at)).or_else(|| probe::find(BeforeQuote, text, |at| closes(at + 2)).map(|at| at + 2))
}
