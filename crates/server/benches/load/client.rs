//! The server's process, and a client that takes as little of the cores as it can.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader as Buffered};
use tokio::net::TcpStream;

pub const BINARY: &str = "application/octet-stream";
pub const JSON: &str = "application/json";

pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::of(env!("CARGO_BIN_EXE_planecast-server"), flags)
    }

    pub fn of(program: &str, flags: &str) -> Self {
        let mut command = Command::new(program);
        command.args(["--listen", "127.0.0.1:0"]).args(flags.split(' ')).env("RUST_LOG", "warn");
        let mut child =
            command.env_remove("PLANECAST_TOKEN").stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: line.rsplit('/').next().unwrap().to_owned() }
    }

    /// In MiB, where Linux tells it.
    pub fn resident(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        Some(
            status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0,
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A request as it is sent.
pub struct Message {
    bytes: Vec<u8>,
    /// Where the client waits for `100 Continue`, if it does.
    pause: Option<usize>,
}

impl Message {
    pub fn new(line: &str, content_type: &str, body: &[u8], asks_first: bool) -> Self {
        let expect = if asks_first { "\r\nExpect: 100-continue" } else { "" };
        let head = Self::head(line, &format!("{content_type}{expect}"), body.len()).bytes;
        Self { pause: asks_first.then_some(head.len()), bytes: [&head, body].concat() }
    }

    /// One whose body never comes.
    pub fn head(line: &str, content_type: &str, length: usize) -> Self {
        let head = format!(
            "{line} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\r\n"
        );
        Self { bytes: head.into(), pause: None }
    }
}

pub struct Client {
    stream: Buffered<TcpStream>,
    line: String,
    /// That of the last response.
    pub body: Vec<u8>,
    /// The last that a response named.
    pub version: u64,
    /// False once a refusal has left a body unsent, or the server has said that it closes.
    pub is_open: bool,
}

impl Client {
    pub async fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self {
            stream: Buffered::new(stream),
            line: String::new(),
            body: Vec::new(),

            version: 0,
            is_open: true,
        }
    }

    /// Gives the status.
    pub async fn call(&mut self, message: &Message) -> u16 {
        self.try_call(message).await.unwrap()
    }

    pub async fn try_call(&mut self, Message { bytes, pause }: &Message) -> io::Result<u16> {
        let (first, rest) = bytes.split_at(pause.unwrap_or(bytes.len()));
        self.stream.write_all(first).await?;
        let status = self.response().await?;
        self.is_open &= pause.is_none() || status == 100;
        if status != 100 {
            return Ok(status);
        }
        self.stream.write_all(rest).await?;
        self.response().await
    }

    async fn response(&mut self) -> io::Result<u16> {
        let (mut status, mut length) = (None, 0);
        loop {
            self.line.clear();
            if self.stream.read_line(&mut self.line).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            status = status.or_else(|| self.line[9..12].parse().ok());
            match self.line.trim_end().split_once(": ") {
                Some(("content-length", value)) => length = value.parse().unwrap(),
                Some(("planecast-scene-version", value)) => self.version = value.parse().unwrap(),
                Some(("connection", "close")) => self.is_open = false,
                Some(("transfer-encoding", _)) => panic!("this client takes no chunks"),
                _ if self.line == "\r\n" => break,
                _ => {}
            }
        }
        self.body.resize(length, 0);
        self.stream.read_exact(&mut self.body).await?;
        Ok(status.unwrap())
    }
}
