//! How a session or a message is named: `source@host:id#seq`, where only `id` is needed.

use std::fmt;

use super::Seq;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub source: Option<&'a str>,
    pub host: Option<&'a str>,
    pub id: &'a str,
    pub seq: Option<Seq>,
}

impl<'a> Reference<'a> {
    pub fn parse(text: &'a str) -> Reference<'a> {
        let text = text.trim();
        let numbered = text.rsplit_once('#').and_then(|(rest, seq)| Some((rest, Some(seq.parse().ok()?))));
        let (rest, seq) = numbered.unwrap_or((text, None));
        let Some((place, id)) = rest.split_once(':') else {
            return Reference { source: None, host: None, id: rest, seq };
        };
        let (source, host) = place.split_once('@').map_or((place, None), |(source, host)| (source, Some(host)));
        Reference { source: Some(source), host, id, seq }
    }

    pub fn at(self, seq: Seq) -> Reference<'a> {
        Reference { seq: Some(seq), ..self }
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.source, self.host) {
            (Some(source), Some(host)) => write!(out, "{source}@{host}:")?,
            (Some(source), None) => write!(out, "{source}:")?,
            (None, _) => {}
        }
        out.write_str(self.id)?;
        self.seq.map_or(Ok(()), |seq| write!(out, "#{seq}"))
    }
}
