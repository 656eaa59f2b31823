//! A URL's parameters, as libpq finds them. `tokio-postgres` reads the same syntax otherwise: it adds a
//! second host or port to the first, and takes any `@` for the end of a login.

use std::collections::BTreeMap;

use tokio_postgres::Config;
use url::form_urlencoded;

/// A server that has vanished is given up within fifteen seconds.
const DEFAULTS: &str = "application_name=tollgate&connect_timeout=10\
    &keepalives_idle=5&keepalives_interval=5&tcp_user_timeout=15000";

pub(super) struct Parameters<'a> {
    /// The user and password with their `@`, or nothing.
    login: &'a str,
    /// The last value of each name, still percent-encoded.
    values: BTreeMap<String, String>,
}

impl<'a> Parameters<'a> {
    pub(super) fn of(url: &'a str) -> Option<Parameters<'a>> {
        let ("postgres" | "postgresql", rest) = url.split_once("://")? else {
            return None;
        };
        // A password may hold a `?`.
        let login_ends = rest.split('/').next()?.find('@').map_or(0, |at| at + 1);
        let (login, rest) = rest.split_at(login_ends);
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
        let servers = servers.split(',').map(host_and_port);
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.collect::<Option<_>>()?;

        let mut values = BTreeMap::new();
        let placed = [
            ("host", hosts.join(",")),
            ("port", ports.join(",")),
            ("dbname", database.to_owned()),
        ];
        for (name, value) in placed.into_iter().filter(|(_, it)| !it.is_empty()) {
            values.insert(name.to_owned(), value);
        }
        let pairs = DEFAULTS.split('&').chain(query.split('&'));
        for pair in pairs.filter(|it| !it.is_empty()) {
            let (name, value) = pair.split_once('=')?;
            let name = decoded(name);
            let (name, value) = match (&*name, &*decoded(value)) {
                ("ssl", "true") | ("requiressl", "1") => ("sslmode", "require"),
                ("keepalives_count", _) => ("keepalives_retries", value),
                // A primary that can't be written is of no use here.
                ("target_session_attrs", "primary") => ("target_session_attrs", "read-write"),
                // These ask for what is always so.
                ("gssencmode", "disable") | ("client_encoding", "UTF8") | ("sslsni", "1") => {
                    continue;
                }
                (name, _) => (name, value),
            };
            values.insert(name.to_owned(), value.to_owned());
        }
        Some(Parameters { login, values })
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(name).as_deref().map(decoded)
    }

    /// Of those that were not taken. One that is not known is an error.
    pub(super) fn config(&self) -> Result<Config, tokio_postgres::Error> {
        let escaped = |text: &str| text.replace('@', "%40").replace('&', "%26");
        let pairs = self.values.iter();
        let pairs = pairs.map(|(name, value)| format!("{}={}", escaped(name), escaped(value)));
        let query = Vec::from_iter(pairs).join("&");
        format!("postgres://{}/?{query}", self.login).parse()
    }
}

fn host_and_port(server: &str) -> Option<(&str, &str)> {
    let (host, port) = match server.strip_prefix('[') {
        None => server.split_once(':').unwrap_or((server, "")),
        Some(bracketed) => match bracketed.split_once(']')? {
            (host, "") => (host, ""),
            (host, rest) => (host, rest.strip_prefix(':')?),
        },
    };
    let is_number = port.bytes().all(|it| it.is_ascii_digit());
    is_number.then_some((host, port))
}

/// Only `%` means anything: a plus is no space here.
fn decoded(text: &str) -> String {
    let pair = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
    let mut pairs = form_urlencoded::parse(pair.as_bytes());
    pairs.next().unwrap_or_default().1.into_owned()
}
