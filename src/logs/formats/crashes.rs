//! What a program prints as it dies. It goes around its logger, and that is the error most worth finding.

/// Of Go, the JVM, Python, .NET and PHP.
const PANICS: [&str; 6] = [
    "panic: ",
    "fatal error: ",
    "Exception in thread ",
    "Fatal Python error: ",
    "Unhandled exception. ",
    "PHP Fatal error: ",
];

pub fn is_crash(line: &[u8]) -> bool {
    is_panic(line) || is_traceback(line) || is_exception(line)
}

/// Unlike a traceback or an exception, it is never part of a logged message.
pub fn is_panic(line: &[u8]) -> bool {
    PANICS.iter().any(|opening| line.starts_with(opening.as_bytes()))
        || (line.starts_with(b"thread '") && memchr::memmem::find(line, b" panicked at ").is_some())
}

pub fn is_traceback(line: &[u8]) -> bool {
    line.starts_with(b"Traceback (") || line.starts_with(b"  + Exception Group Traceback (")
}

/// `TypeError: x`, `java.io.EOFException` or `Error [ERR_X]: x`, but not `Error rate is 0`.
fn is_exception(line: &[u8]) -> bool {
    after_exception(line).is_some_and(|rest| matches!(rest, [] | [b':', ..] | [b' ', b'[', ..]))
}

/// What follows a first word that could name an exception.
pub fn after_exception(line: &[u8]) -> Option<&[u8]> {
    let (word, rest) = line.split_at(line.iter().take_while(|byte| !matches!(byte, b' ' | b':')).count());
    (word.ends_with(b"Error") || word.ends_with(b"Exception")).then_some(rest)
}
