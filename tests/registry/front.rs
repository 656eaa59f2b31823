//! A server in front of a registry, which answers some requests itself.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

/// Stops accepting when it is dropped.
pub struct Front {
    pub host: String,
    /// The head of each request so far.
    pub heads: Arc<Mutex<Vec<String>>>,
}

impl Front {
    /// `answer` gets the front's own host and a request's head. What it leaves goes to `behind`.
    pub fn start(
        behind: &str,
        answer: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Front {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let front = Front {
            host: listener.local_addr().unwrap().to_string(),
            heads: Arc::default(),
        };
        let (host, behind) = (front.host.clone(), behind.to_owned());
        let heads = Arc::downgrade(&front.heads);
        thread::spawn(move || {
            for stream in listener.incoming() {
                let Some(heads) = heads.upgrade() else { break };
                let _ = serve(stream.unwrap(), &behind, |head| {
                    heads.lock().push(head.to_owned());
                    answer(&host, head)
                });
            }
        });
        front
    }

    /// One that only notes who comes, and turns them away.
    pub fn closed() -> Front {
        Front::start("", |_, _| Some(response("503 Closed", "", "")))
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        self.heads = Arc::default();
        let _ = TcpStream::connect(&self.host);
    }
}

/// `headers` are whole lines.
pub fn response(status: &str, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n{body}"
    )
}

fn serve(
    mut client: TcpStream,
    behind: &str,
    answer: impl Fn(&str) -> Option<String>,
) -> io::Result<()> {
    let (mut rest, mut head) = (BufReader::new(client.try_clone()?), String::new());
    while rest.read_line(&mut head)? > "\r\n".len() {}
    if let Some(response) = answer(&head) {
        return client.write_all(response.as_bytes());
    }
    let mut registry = TcpStream::connect(behind)?;
    write!(registry, "{}\r\nConnection: close\r\n\r\n", head.trim_end())?;
    let mut upward = registry.try_clone()?;
    thread::spawn(move || io::copy(&mut rest, &mut upward));
    io::copy(&mut registry, &mut client)?;
    client.shutdown(Shutdown::Both)
}
