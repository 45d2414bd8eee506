//! Small operations on text that several parts need.

use std::borrow::Cow;

/// Joins the pieces that are not empty with line breaks. One piece is not copied.
pub fn join<'a, T: Into<Cow<'a, str>>>(pieces: impl IntoIterator<Item = T>) -> Cow<'a, str> {
    let mut pieces = pieces.into_iter().map(Into::into).filter(|piece| !piece.is_empty());
    let mut joined = pieces.next().unwrap_or_default();
    for piece in pieces {
        joined.to_mut().extend(["\n", &piece]);
    }
    joined
}

/// Whether the word, in any ASCII letter case, is in a list that has spaces between its words.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
