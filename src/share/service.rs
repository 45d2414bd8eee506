//! The service's one endpoint, and what each of its answers means.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use ureq::http::Uri;

use super::Token;
use crate::scrub::{MASK, Scrub};

pub const SERVICE_URL: &str = "https://aisessions.dev";
const ANSWER_LIMIT: u64 = 1 << 20;
const QUOTE_BYTES: usize = 300;

/// An address that may be given the token: the service's, or one on this machine.
#[derive(Clone, Debug)]
pub struct Service {
    origin: String,
}

impl Service {
    pub fn at(url: &str) -> Result<Service> {
        let origin = url.trim().trim_end_matches('/').to_ascii_lowercase();
        ensure!(
            origin == SERVICE_URL || is_loopback(&origin),
            "the token only goes to {SERVICE_URL}, or to this machine, as in http://localhost:3000"
        );
        Ok(Service { origin })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Where a signed-in browser makes tokens, and renames and deletes uploads.
    pub fn account_page(&self) -> String {
        format!("{}/my-transcripts", self.origin)
    }

    /// Gives the link. It never tries twice: a request that seemed to fail may have been published.
    pub fn upload(&self, body: &str, token: &Token, timeout: Duration) -> Result<String> {
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("aisessions/", env!("CARGO_PKG_VERSION")))
            // A proxy would read the token in a request to loopback, which has no TLS.
            .proxy(ureq::Proxy::try_from_env().filter(|_| self.origin == SERVICE_URL));
        let request = agent.build().new_agent().post(format!("{}/api/cli/upload", self.origin));
        // The service refuses a content type that names a charset.
        let request = request.header("Content-Type", "application/json");
        let sent = request.header("Authorization", format!("Bearer {}", token.secret())).send(body);
        let mut response = sent.map_err(|error| self.no_answer(&error))?;
        let answer = response.body_mut().with_config().limit(ANSWER_LIMIT).read_to_string().unwrap_or_default();
        let answer: Value = serde_json::from_str(&answer.replace(token.secret(), MASK)).unwrap_or_default();
        match response.status().as_u16() {
            200 => {
                quoted(&answer["url"]).with_context(|| format!("the service's answer has no link. {}", self.doubt()))
            }
            status => bail!("{}", self.refusal(status, &answer)),
        }
    }

    fn no_answer(&self, error: &ureq::Error) -> anyhow::Error {
        let was_never_reached = match error {
            ureq::Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
            other => matches!(other, ureq::Error::HostNotFound | ureq::Error::ConnectionFailed),
        };
        match error {
            _ if was_never_reached => anyhow!("{} cannot be reached ({error}). Nothing was sent", self.origin),
            ureq::Error::Timeout(_) => anyhow!("{} did not answer in time. {}", self.origin, self.doubt()),
            _ => anyhow!("the connection to {} failed ({error}). {}", self.origin, self.doubt()),
        }
    }

    fn refusal(&self, status: u16, answer: &Value) -> String {
        let advice = match (status, answer["error"].as_str().unwrap_or_default()) {
            (300..400, _) => "It is a redirect, which the token never follows".to_owned(),
            (401, _) if answer["message"].as_str().is_some_and(|it| it.starts_with("System error")) => {
                "The fault is the service's, not the token's. Try again later".to_owned()
            }
            (401, _) => "Run `aisessions login` with a new token".to_owned(),
            (400, "Sensitive data detected") => {
                let findings = answer["findings"].as_array().into_iter().flatten();
                let mut kinds: Vec<_> = findings.filter_map(|finding| quoted(&finding["type"])).collect();
                kinds.sort();
                kinds.dedup();
                format!("It found {}. Look for that with --dry-run, and leave it out", kinds.join(", "))
            }
            (413, _) | (400, "File too large") => "Send less, with --from or without --include".to_owned(),
            (400 | 415, _) => "It did not understand the request. A newer aisessions may be needed".to_owned(),
            (429, _) => format!("It takes {} uploads an hour. Try again later", answer["limit"].as_u64().unwrap_or(10)),
            (503, _) => "Try again later".to_owned(),
            (500.., _) => self.doubt(),
            _ => "Check the address".to_owned(),
        };
        let said: String =
            ["error", "message"].iter().filter_map(|key| quoted(&answer[key])).map(|it| format!(": {it}")).collect();
        format!("the service answered {status}{}. {advice}", said.trim_end_matches('.'))
    }

    fn doubt(&self) -> String {
        format!("The upload may have been published: look at {} before trying again", self.account_page())
    }
}

fn is_loopback(origin: &str) -> bool {
    let Ok(uri) = origin.parse::<Uri>() else { return false };
    let host = uri.host().unwrap_or_default();
    let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    let is_local =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback());
    // Nothing but a host and a port, since parsers disagree about the rest.
    is_local && origin == format!("http://{host}{port}")
}

/// The service's words, made safe for a terminal.
fn quoted(text: &Value) -> Option<String> {
    Some(Scrub { reveal: true }.line(text.as_str()?, QUOTE_BYTES)).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Service;

    #[test]
    fn only_the_service_and_loopback_are_accepted() {
        for url in ["https://aisessions.dev/", "http://localhost:3000", "http://127.0.0.1", "http://[::1]:8"] {
            assert!(Service::at(url).is_ok(), "{url}");
        }
        for url in [
            "http://aisessions.dev",
            "https://aisessions.dev.example",
            "https://aisessions.dev@host.example",
            "http://localhost.example",
            "http://127.0.0.1.example",
            "http://localhost:80@host.example",
            "http://host.example#@localhost",
            "http://localhost/path",
            "localhost:3000",
            "",
        ] {
            assert!(Service::at(url).is_err(), "{url}");
        }
    }
}
