//! Starting a new session when the server has ended one, as a host would. On stdio it cannot know that it has to.

use std::io;
use std::sync::{Arc, PoisonError};

use anyhow::{Result, ensure};
use ureq::http::{HeaderName, HeaderValue, Method};

use super::{Link, ORDER_PATIENCE, SESSION};

const INITIALIZED: &[u8] = br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

impl Link {
    /// Repeats the host's handshake, unless another request has done so since.
    pub(super) fn renew(self: &Arc<Link>, ended: &HeaderValue) -> Result<()> {
        let opening = self.opening.lock().unwrap_or_else(PoisonError::into_inner);
        let mut headers = self.state().headers.clone();
        if headers.remove(SESSION).as_ref() != Some(ended) {
            return Ok(());
        }
        let response = self.request_with(Method::POST, headers.clone(), &opening, Some(ORDER_PATIENCE))?;
        let status = response.status();
        ensure!(status.is_success(), "the server ended the session, and answers a new one with HTTP {status}");
        headers.extend(response.headers().get(SESSION).map(|new| (HeaderName::from_static(SESSION), new.clone())));
        io::copy(&mut response.into_body().into_reader(), &mut io::sink())?;
        self.request_with(Method::POST, headers.clone(), INITIALIZED, Some(ORDER_PATIENCE))?;
        self.state().headers = headers;
        Ok(self.start_listening()?)
    }
}
