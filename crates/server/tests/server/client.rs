//! Just enough HTTP, so that tests can also send it slowly, in part or wrongly.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use bytemuck::Pod;
use serde_json::Value;

pub const BINARY: &str = "Content-Type: application/octet-stream\r\n";
pub const JSON: &str = "Content-Type: application/json\r\n";

pub struct Client(pub BufReader<TcpStream>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl Client {
    pub fn connect(address: &str) -> io::Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(120)))?;
        Ok(Self(BufReader::new(stream)))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.get_mut().write_all(bytes.as_ref())
    }

    /// `line` is a method and a path.
    pub fn send_head(&mut self, line: &str, headers: &str, length: usize) -> io::Result<()> {
        let host = if headers.contains("Host:") { "" } else { "Host: localhost\r\n" };
        self.write(format!("{line} HTTP/1.1\r\n{host}{headers}Content-Length: {length}\r\n\r\n"))
    }

    pub fn send(&mut self, line: &str, headers: &str, body: &[u8]) -> io::Result<()> {
        self.send_head(line, headers, body.len()).and_then(|()| self.write(body))
    }

    pub fn try_call(&mut self, line: &str, headers: &str, body: &[u8]) -> io::Result<Reply> {
        self.send(line, headers, body).and_then(|()| self.reply())
    }

    pub fn call(&mut self, line: &str, headers: &str, body: impl AsRef<[u8]>) -> Reply {
        self.try_call(line, headers, body.as_ref()).unwrap()
    }

    pub fn get(&mut self, path: &str) -> Reply {
        self.call(&format!("GET {path}"), "", "")
    }

    pub fn json(&mut self, line: &str, body: &Value) -> Reply {
        self.call(line, JSON, body.to_string())
    }

    pub fn binary(&mut self, path: &str, rays: &[planecast::Ray]) -> Reply {
        self.call(&format!("POST {path}"), BINARY, bytemuck::cast_slice(rays))
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.0.read_line(&mut line)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line.trim_end().to_owned()),
        }
    }

    fn bytes(&mut self, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; len];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let (status, mut headers) = (self.line()?[9..12].parse().unwrap(), HashMap::new());
        while let Some((name, value)) = self.line()?.split_once(": ") {
            headers.insert(name.to_owned(), value.to_owned());
        }
        let mut body =
            self.bytes(headers.get("content-length").map_or(0, |it| it.parse().unwrap()))?;
        let mut is_chunked = headers.contains_key("transfer-encoding");
        while is_chunked {
            let len = usize::from_str_radix(&self.line()?, 16).unwrap();
            body.extend(&self.bytes(len + 2)?[..len]);
            is_chunked = len > 0;
        }
        Ok(Reply { status, headers, body })
    }

    /// Waits for the server to close the connection.
    pub fn is_closed(&mut self) -> bool {
        let error = io::copy(&mut self.0, &mut io::sink()).err();
        error.is_none_or(|it| it.kind() == io::ErrorKind::ConnectionReset)
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text());
        self
    }

    #[track_caller]
    pub fn value(self) -> Value {
        serde_json::from_slice(&self.ok().body).unwrap()
    }

    #[track_caller]
    pub fn items<T: Pod>(self) -> Vec<T> {
        assert_eq!(self.body.len() % size_of::<T>(), 0, "{}", self.text());
        bytemuck::pod_collect_to_vec(&self.ok().body)
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, words: &str) {
        assert_eq!(self.status, status, "{words}: {}", self.text());
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self.headers.contains_key("retry-after"), status == 503);
        let problem: Value = serde_json::from_slice(&self.body).unwrap();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().unwrap().contains(words), "{words}: {problem}");
    }
}
