//! The key, and signatures on lines. What is signed is the line's own bytes, so there is no canonical form to agree on.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::config_file::create_private_folder;
use crate::sources::Home;
use crate::{scan, settings};

const BEFORE_SIGNATURE: &str = ",\"sig\":\"";
const AFTER_SIGNATURE: &str = "\"}";

pub fn load_key(home: &Home) -> Result<SigningKey> {
    let read = || {
        let stored: Value = serde_json::from_str(&scan::read_text(&key_path(home))?)?;
        let digits = stored["secret"].as_str().filter(|_| stored["v"] == 1).context("its format is unknown")?;
        let mut secret = [0; 32];
        hex::decode_to_slice(digits, &mut secret)?;
        anyhow::Ok(SigningKey::from_bytes(&secret))
    };
    read().with_context(|| format!("the ledger's key in {} cannot be used", key_path(home).display()))
}

/// Of several proxies that start at once, one makes the key and all use it.
pub fn load_or_make_key(home: &Home) -> Result<SigningKey> {
    if !key_path(home).exists() {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(std::io::Error::other)?;
        create_private_folder(&settings::folder(home))?;
        let mut draft = tempfile::NamedTempFile::new_in(settings::folder(home))?;
        writeln!(draft, "{}", json!({"v": 1, "secret": hex::encode(secret)}))?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(key_path(home)) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error.into()),
            _ => {}
        }
    }
    load_key(home)
}

/// Adds a last field to a JSON object: the signature of all that stands before it.
pub fn sign(object: &Value, key: &SigningKey) -> String {
    let mut signed = object.to_string();
    signed.pop();
    let signature = hex::encode(key.sign(signed.as_bytes()).to_bytes());
    [&signed, BEFORE_SIGNATURE, &signature, AFTER_SIGNATURE].concat()
}

/// The object in a line, if the key signed it.
pub fn open(line: &[u8], key: &VerifyingKey) -> Option<Value> {
    let (signed, digits) = str::from_utf8(line).ok()?.strip_suffix(AFTER_SIGNATURE)?.rsplit_once(BEFORE_SIGNATURE)?;
    let bytes = hex::decode(digits).ok().filter(|bytes| hex::encode(bytes) == digits)?;
    key.verify_strict(signed.as_bytes(), &Signature::from_slice(&bytes).ok()?).ok()?;
    serde_json::from_slice(line).ok()
}

pub fn hash(line: &[u8]) -> String {
    hex::encode(Sha256::digest(line))
}

fn key_path(home: &Home) -> PathBuf {
    settings::folder(home).join("ledger.key")
}
