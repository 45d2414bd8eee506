//! A stand-in for the upload service on loopback, which holds requests to the service's rules.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub const TOKEN: &str = "aGVhZA.Y2xhaW1z.c2lnbmVk";
pub const LINK: &str = "http://localhost/t/0123456789abcdef";

pub struct Service {
    pub url: String,
    bodies: Arc<Mutex<Vec<String>>>,
}

impl Service {
    pub fn start() -> Service {
        Service::answering("200 OK", json!({"id": "1", "secretToken": "0123456789abcdef", "url": LINK}))
    }

    /// The answer to a request that keeps the rules. Headers may follow the status. With none, it never answers.
    pub fn answering(status: &str, answer: Value) -> Service {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Service { url: format!("http://{}", listener.local_addr().unwrap()), bodies: Arc::default() };
        let (bodies, status) = (service.bodies.clone(), status.to_owned());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (body, refusal) = receive(&stream);
                bodies.lock().unwrap().push(body);
                let (status, answer) = refusal.map_or((&*status, answer.clone()), |it| (it, json!({"error": it})));
                if !status.is_empty() {
                    let answer = answer.to_string();
                    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{answer}", answer.len()).unwrap();
                }
                let _ = stream.read(&mut [0]);
            }
        });
        service
    }

    /// Of every request so far, refused or not.
    pub fn bodies(&self) -> Vec<String> {
        self.bodies.lock().unwrap().clone()
    }
}

fn receive(stream: &TcpStream) -> (String, Option<&'static str>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers: HashMap<_, _> =
        head.iter().filter_map(|line| line.split_once(": ")).map(|(name, it)| (name.to_lowercase(), it)).collect();
    let mut body = String::new();
    reader.take(headers.get("content-length").map_or(0, |it| it.parse().unwrap())).read_to_string(&mut body).unwrap();
    let request: Value = serde_json::from_str(&body).unwrap_or_default();
    let rules = [
        (head[0] == "POST /api/cli/upload HTTP/1.1", "404 Not Found"),
        (body.len() <= 4_500_000, "413 Too Large"),
        (headers.get("authorization") == Some(&&*format!("Bearer {TOKEN}")), "401 Unauthorized"),
        (headers.get("content-type") == Some(&"application/json"), "415 Invalid Content-Type"),
        (request["fileData"].as_str().is_some_and(|data| !data.is_empty()), "400 Invalid request body"),
    ];
    (body, rules.into_iter().find(|(is_kept, _)| !is_kept).map(|(_, refusal)| refusal))
}
