//! Breaking a line to fit a terminal.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

const WIDEST_TAB: usize = 8;

/// The rows of a line, each at most `columns` wide. A row ends at a space where it can.
pub fn rows(line: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    // The place after the row's last space, and the columns used up to it.
    let mut gap = None;
    let indent = line.len() - line.trim_start().len();
    for (at, character) in line.char_indices() {
        let width = match character {
            '\t' => WIDEST_TAB,
            // It makes the character before it a wide emoji.
            '\u{FE0F}' => 1,
            _ => character.width().unwrap_or(0),
        };
        if character == ' ' && used == columns && at > start {
            rows.push(start..at);
            (start, used, gap) = (at + 1, 0, None);
            continue;
        }
        while used + width > columns && at > start {
            let (end, before) = gap.take().unwrap_or((at, used));
            rows.push(start..end);
            (start, used) = (end, used - before);
        }
        used += width;
        if character == ' ' && at >= indent {
            gap = Some((at + 1, used));
        }
    }
    if start < line.len() || rows.is_empty() {
        rows.push(start..line.len());
    }
    rows
}

pub fn without_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}

#[cfg(test)]
mod tests {
    fn wrapped(line: &str, columns: usize) -> Vec<&str> {
        super::rows(line, columns).into_iter().map(|row| line[row].trim_end()).collect()
    }

    #[test]
    fn rows_break_at_spaces_and_count_columns() {
        assert_eq!(wrapped("one two three", 7), ["one two", "three"]);
        assert_eq!(wrapped("a abcdefgh", 4), ["a", "abcd", "efgh"]);
        assert_eq!(wrapped("日本語です", 5), ["日本", "語で", "す"]);
        assert_eq!(wrapped("日本", 0), ["日", "本"]);
        assert_eq!(wrapped("  abcd", 5), ["  abc", "d"]);
        assert_eq!(wrapped("", 5), [""]);
    }
}
