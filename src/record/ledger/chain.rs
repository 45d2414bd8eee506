//! Adding events to one run's chain.

use std::fs::{File, OpenOptions};
use std::io::{Seek, Write};

use anyhow::{Context, Result};
use ed25519_dalek::SigningKey;
use serde_json::{Value, json};

use super::{Event, Tip, chain_path, seal, tip_path};
use crate::record::{append_line, open_private, random_id};
use crate::sources::{Home, mcp};

/// Nothing is written before the first event, so a host that only probes a server leaves no trace.
pub struct Chain {
    home: Home,
    run: Option<Run>,
    /// The events since the last one that could be written.
    lost: u64,
}

struct Run {
    id: String,
    key: SigningKey,
    tip: Tip,
    tip_file: Option<File>,
}

impl Chain {
    pub fn new(home: Home) -> Chain {
        Chain { home, run: None, lost: 0 }
    }

    pub fn append(&mut self, event: &Event) -> Result<()> {
        self.lost += 1;
        self.write(event).with_context(|| format!("the ledger in {}", mcp::folder(&self.home).display()))
    }

    fn write(&mut self, event: &Event) -> Result<()> {
        let folder = mcp::folder(&self.home);
        let run = match &mut self.run {
            Some(run) => run,
            none => {
                let key = seal::load_or_make_key(&self.home)?;
                none.insert(Run { id: random_id()?, key, tip: Tip::default(), tip_file: None })
            }
        };
        // The tip comes first, so that a chain without one is never an accident.
        if run.tip.events == 0 {
            run.tip_file = Some(open_private(&tip_path(&folder, &run.id), OpenOptions::new().write(true))?);
            run.write_tip()?;
        }
        let mut record = json!({"v": mcp::VERSION, "run": run.id, "n": run.tip.events + 1, "prev": run.tip.hash});
        if let (Some(fields), Value::Object(own)) = (record.as_object_mut(), serde_json::to_value(event)?) {
            fields.extend(own);
            fields.extend((self.lost > 1).then(|| ("lost_before".to_owned(), json!(self.lost - 1))));
        }
        let line = seal::sign(&record, &run.key);
        append_line(&chain_path(&folder, &run.id), &line)?;
        (run.tip, self.lost) = (Tip { events: run.tip.events + 1, hash: seal::hash(line.as_bytes()) }, 0);
        run.write_tip()
    }
}

impl Run {
    /// A tip never gets shorter, so one write replaces it.
    fn write_tip(&mut self) -> Result<()> {
        let tip = json!({"v": mcp::VERSION, "tip_of": self.id, "events": self.tip.events, "hash": self.tip.hash});
        let file = self.tip_file.as_mut().context("it has no tip")?;
        file.rewind()?;
        Ok(file.write_all((seal::sign(&tip, &self.key) + "\n").as_bytes())?)
    }
}
