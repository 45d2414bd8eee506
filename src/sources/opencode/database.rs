//! opencode's SQLite stores. Only the session, message and part tables are ever queried; credentials live beside them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rusqlite::{CachedStatement, Connection, OpenFlags, Row};

use super::SOURCE;
use super::decode::{self, Decoder, Role};
use crate::model::{Kinds, Time};
use crate::scan::{Entry, Job, json, parallel};
use crate::sources::reading::{Reading, Span};
use crate::sources::{Prefilter, Store, Transcript};

const BUSY_TIMEOUT: Duration = Duration::from_millis(250);
const CACHE_KILOBYTES: i32 = 500;

struct Database {
    path: PathBuf,
    /// Opening costs more than reading a small session, so threads pass connections on.
    idle: Mutex<Vec<Connection>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Schema {
    V1,
    V2 { has_part_table: bool },
}

struct Session {
    database: Arc<Database>,
    schema: Schema,
    reverted: Option<String>,
}

/// The queries that are made for each message.
struct Rows<'a> {
    message: CachedStatement<'a>,
    parts: Option<CachedStatement<'a>>,
}

/// Version 2 sessions come first, then version 1.
pub fn find(paths: &[PathBuf], job: &Job) -> Vec<Transcript> {
    let (mut newer, mut older) = (Vec::new(), Vec::new());
    for path in paths.iter().filter(|path| path.is_file()) {
        let database = Arc::new(Database { path: path.clone(), idle: Mutex::default() });
        let listed = database.with_connection(|connection| {
            let has = |table| connection.table_exists(None, table);
            if has("session_v2")? {
                newer.extend(sessions(connection, &database, Schema::V2 { has_part_table: has("session_part")? })?);
            }
            if has("session")? {
                older.extend(sessions(connection, &database, Schema::V1)?);
            }
            Ok(())
        });
        if let Err(error) = listed {
            job.warn_io(&error, path);
        }
    }
    newer.extend(older);
    newer
}

fn sessions(connection: &Connection, database: &Arc<Database>, schema: Schema) -> rusqlite::Result<Vec<Transcript>> {
    let (table, messages) =
        if schema == Schema::V1 { ("session", "message") } else { ("session_v2", "session_message") };
    // Columns come and go between versions.
    let column = |name| Ok(if connection.column_exists(None, table, name)? { name } else { "NULL" });
    let columns =
        ["id", "directory", "title", "parent_id", "fork_session_id", "revert", "time_created", "time_archived"];
    let columns = columns.map(column).into_iter().collect::<rusqlite::Result<Vec<_>>>()?.join(", ");
    let mut statement = connection.prepare(&format!(
        "SELECT {columns}, (SELECT max(time_created) FROM {messages} WHERE session_id = {table}.id) FROM {table}"
    ))?;
    let describe = |row: &Row| {
        let text = |index| row.get::<_, String>(index).ok().filter(|text| !text.is_empty());
        let time = |index| row.get(index).ok().map(Time);
        let reverted = text(5).and_then(|revert| json::parse(revert.as_bytes(), |it| it.get("messageID").owned())?);
        let file = Entry { path: database.path.clone(), bytes: 0, modified: time(8)? };
        let store = Session { database: database.clone(), schema, reverted };
        let mut transcript = Transcript::new(&SOURCE, text(0)?, &[file], store);
        let known = &mut transcript.known;
        decode::set_title(known, text(2));
        (known.project, known.parent_id, known.forked_from) = (text(1), text(3), text(4));
        (known.created, known.archived) = (time(6), time(7).is_some());
        Some(transcript)
    };
    let rows = statement.query_map([], |row| Ok(describe(row)))?;
    let mut found: Vec<_> = rows.filter_map(Result::transpose).collect::<rusqlite::Result<_>>()?;
    // Measuring each session would mean reading it.
    let pages = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, u32>(0)).map(u64::from);
    let share = pages("page_count")? * pages("page_size")? / found.len().max(1) as u64;
    found.iter_mut().for_each(|transcript| transcript.bytes = share);
    Ok(found)
}

impl Database {
    fn with_connection<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
        let idle = || parallel::lock(&self.idle);
        let reused = idle().pop();
        let connection = reused.map_or_else(|| open(&self.path), Ok).map_err(io::Error::other)?;
        // One snapshot for the whole session. In WAL mode a reader never blocks the writer.
        let result = connection.unchecked_transaction().and_then(|snapshot| work(&snapshot));
        idle().push(connection);
        result.map_err(io::Error::other)
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let prepare = |connection: Connection| {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_query_value(None, "schema_version", |_| Ok(()))?;
        // Most pages are read once. In a small cache they replace each other, and stay in the processor's own.
        connection.pragma_update(None, "cache_size", -CACHE_KILOBYTES)?;
        Ok(connection)
    };
    Connection::open_with_flags(path, flags).and_then(prepare).or_else(|error| {
        // In a read-only folder SQLite cannot make its side files. With no log to miss, it can do without them.
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let has_log = std::fs::metadata(log).is_ok_and(|log| log.len() > 0);
        if has_log || error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) {
            return Err(error);
        }
        let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags | OpenFlags::SQLITE_OPEN_URI)
            .and_then(prepare)
    })
}

impl Session {
    /// One query for all of a session's text takes far less time than one for each message.
    fn may_hold(
        &self,
        skimmer: &dyn Prefilter,
        id: &str,
        connection: &Connection,
        job: &Job,
    ) -> rusqlite::Result<bool> {
        let mut statement = connection.prepare_cached(match self.schema {
            Schema::V1 => {
                "SELECT p.data FROM message m CROSS JOIN part p ON p.message_id = m.id WHERE m.session_id = ?1"
            }
            Schema::V2 { has_part_table: false } => "SELECT data FROM session_message WHERE session_id = ?1",
            Schema::V2 { has_part_table: true } => {
                "SELECT data FROM session_message WHERE session_id = ?1 UNION ALL SELECT p.data FROM session_message m \
                 CROSS JOIN session_part p ON p.message_id = m.id WHERE m.session_id = ?1"
            }
        })?;
        let mut rows = statement.query([id])?;
        while let Some(row) = rows.next()?.filter(|_| !job.is_cancelled()) {
            let raw = bytes(row, 0);
            job.count_read(raw.len());
            if skimmer.passes_fragment(raw) || decode::is_spilled(raw) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Store for Session {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> io::Result<()> {
        self.database.with_connection(|connection| {
            if let Some(skimmer) = reading.skimmer()
                && !self.may_hold(skimmer, &transcript.id, connection, reading.job)?
            {
                reading.stop_after_opening();
            }
            let mut listing = connection.prepare_cached(match self.schema {
                Schema::V1 => {
                    "SELECT rowid, id, time_created FROM message WHERE session_id = ? ORDER BY time_created, id"
                }
                Schema::V2 { .. } => {
                    "SELECT rowid, id, time_created FROM session_message WHERE session_id = ? ORDER BY seq"
                }
            })?;
            let messages =
                listing.query_map([&transcript.id], |row| Ok((row.get(0)?, row.get(1)?, Time(row.get(2)?))))?;
            // Only an ending has to know how many there are. Any other read stops listing when it has enough.
            let mut messages = messages.fuse();
            let listed: Vec<(i64, String, Time)> = match reading.want.span {
                Span::Ending(_) => messages.by_ref().collect::<rusqlite::Result<_>>()?,
                _ => Vec::new(),
            };
            let root = self.database.path.parent().unwrap_or(Path::new(""));
            let mut decoder = Decoder::new(reading, root, self.reverted.as_deref(), listed.len());
            let mut rows = Rows::prepare(connection, self.schema)?;
            for message in listed.into_iter().map(Ok).chain(messages) {
                let (row, id, time) = &message?;
                if decoder.reading.is_done() {
                    break;
                }
                if !decoder.next_message(id, *time) {
                    continue;
                }
                match self.schema {
                    Schema::V1 => rows.read_v1(*row, id, &mut decoder)?,
                    Schema::V2 { .. } => rows.read_v2(*row, id, &mut decoder)?,
                }
            }
            decoder.finish(&transcript.path);
            Ok(())
        })
    }
}

impl<'a> Rows<'a> {
    fn prepare(connection: &'a Connection, schema: Schema) -> rusqlite::Result<Rows<'a>> {
        let (message, parts) = match schema {
            Schema::V1 => (
                "SELECT data FROM message WHERE rowid = ?",
                Some("SELECT data FROM part WHERE message_id = ? ORDER BY id"),
            ),
            Schema::V2 { has_part_table } => (
                "SELECT data, type FROM session_message WHERE rowid = ?",
                has_part_table.then_some("SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"),
            ),
        };
        let parts = parts.map(|query| connection.prepare_cached(query)).transpose()?;
        Ok(Rows { message: connection.prepare_cached(message)?, parts })
    }

    fn read_v1(&mut self, row: i64, id: &str, decoder: &mut Decoder) -> rusqlite::Result<()> {
        let mut header = |decoder: &mut Decoder| self.message.query_row([row], |row| Ok(decoder.header(bytes(row, 0))));
        // A message's own row is only read when something needs it: it can hold whole files.
        let mut role = decoder.reading.want.kinds.meets(Kinds::USAGE).then(|| header(decoder)).transpose()?;
        read_parts(&mut self.parts, id, decoder, |decoder| Ok(*role.insert(role.map_or_else(|| header(decoder), Ok)?)))
    }

    fn read_v2(&mut self, row: i64, id: &str, decoder: &mut Decoder) -> rusqlite::Result<()> {
        self.message.query_row([row], |row| {
            decoder.whole_message(&String::from_utf8_lossy(bytes(row, 1)), bytes(row, 0));
            Ok(())
        })?;
        // While a message has rows of parts, its own `content` is empty.
        read_parts(&mut self.parts, id, decoder, |_| Ok(Role::Assistant))
    }
}

fn read_parts(
    statement: &mut Option<CachedStatement>,
    message: &str,
    decoder: &mut Decoder,
    mut role: impl FnMut(&mut Decoder) -> rusqlite::Result<Role>,
) -> rusqlite::Result<()> {
    let Some(statement) = statement else { return Ok(()) };
    let mut parts = statement.query([message])?;
    while let Some(part) = parts.next()? {
        let raw = bytes(part, 0);
        if decoder.next_part(raw) {
            let role = role(decoder)?;
            decoder.part(raw, role);
        }
    }
    Ok(())
}

fn bytes<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}
