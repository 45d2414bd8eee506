//! Tests of the real binary, each in a home folder of its own.

mod cli;
mod support;
