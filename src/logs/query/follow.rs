//! What has been written since a cursor. This goes by offsets, so an event that arrives late is not missed.

use std::collections::VecDeque;
use std::io;

use super::cursor::{Mark, Progress};
use super::{Cursor, Place, Query};
use crate::logs::files::LogFile;
use crate::model::Time;
use crate::scan::parallel;

/// A file may be missed in the moment of its rotation, so a few marks outlive their files.
const MOST_ORPHANS: usize = 4;

pub struct News<'a> {
    query: &'a Query<'a>,
    cursor: &'a Cursor,
    /// The oldest first, and each file's in the order that they were written.
    pub places: Vec<Place>,
    files: Vec<FileNews>,
}

struct FileNews {
    index: usize,
    mark: Option<Mark>,
    unmerged: VecDeque<Place>,
}

impl<'a> Query<'a> {
    /// A cursor after everything that the files hold now.
    pub fn end(&self) -> Cursor {
        let files = self.files.iter().map(|file| Progress { file, offset: None }).collect();
        Cursor::new(files, Time(0), Vec::new(), self.job)
    }

    /// Up to `count` new events, and one more if there are more.
    pub fn news(&'a self, cursor: &'a Cursor, count: usize) -> News<'a> {
        let indexed: Vec<_> = self.files.iter().enumerate().collect();
        let mut files = parallel::filter_map(&indexed, self.job, |&(index, file)| {
            let news = self.news_in(index, file, cursor, count + 1);
            news.inspect_err(|error| self.job.warn_io(error, &file.path)).ok()
        });
        let next = || {
            let waiting = files.iter_mut().map(|file| &mut file.unmerged).filter(|places| !places.is_empty());
            waiting.min_by_key(|places| places[0])?.pop_front()
        };
        let places = std::iter::from_fn(next).take(count + 1).collect();
        News { query: self, cursor, places, files }
    }

    fn news_in(&self, index: usize, file: &LogFile, cursor: &Cursor, count: usize) -> io::Result<FileNews> {
        let mark = cursor.mark_in(file, self.job)?;
        let mut news = FileNews { index, mark, unmerged: VecDeque::new() };
        if mark.map_or(file.modified <= cursor.horizon, |mark| mark.is_end_of(file)) {
            return Ok(news);
        }
        let (mut reader, start) = (file.reader(self.job)?, mark.map_or(0, |mark| mark.offset));
        for cell in reader.cell_before(start)?.. {
            let Some(chunk) = reader.chunk(cell)? else { break };
            // An event that has grown past the mark, by a stack trace say, is given again whole.
            let new =
                self.candidates(&chunk).filter(|it| it.end() > start && (mark.is_some() || it.time > cursor.horizon));
            let places = new.filter(|event| self.confirms(event)).map(|event| Place::of(&event, index));
            news.unmerged.extend(places.take(count - news.unmerged.len()));
            if news.unmerged.len() == count {
                break;
            }
        }
        Ok(news)
    }
}

impl News<'_> {
    /// The cursor after the first `shown` events.
    pub fn cursor(&self, shown: usize) -> Cursor {
        let progress = self.files.iter().map(|news| {
            let merged = self.places[shown..].iter().find(|place| place.file == news.index);
            let offset = merged.or(news.unmerged.front()).map(|place| place.offset);
            Progress { file: &self.query.files[news.index], offset }
        });
        let is_unused = |mark: &Mark| self.files.iter().all(|news| news.mark != Some(*mark));
        let could_not_be_read = |mark: &Mark| {
            let mut files =
                self.query.files.iter().enumerate().filter(|(_, file)| file.fingerprint == mark.fingerprint);
            files.any(|(index, _)| self.files.iter().all(|news| news.index != index))
        };
        let (mut kept, orphans): (Vec<_>, Vec<_>) =
            self.cursor.marks.iter().copied().filter(is_unused).partition(could_not_be_read);
        kept.extend(orphans.into_iter().take(MOST_ORPHANS));
        Cursor::new(progress.collect(), self.cursor.horizon, kept, self.query.job)
    }
}
