//! HTTP to the origins that the operator granted. The host adds [credentials](crate::credentials).
//!
//! ```no_run
//! use tollgate_sdk::{Plan, Step, http};
//!
//! let weather: serde_json::Value = http::get("https://example.com/weather").send()?.json()?;
//!
//! // Any method but GET and HEAD is a step: the same request goes in the plan, and is then sent.
//! let order = http::post("https://example.com/orders").json(&["umbrella"])?;
//! let plan = Plan::new("Order an umbrella").step(Step::http(&order));
//! # Ok::<(), tollgate_sdk::Error>(())
//! ```

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::tollgate::plugin::http as wit;
use crate::{Error, Result, host};

const MOST_REDIRECTS: usize = 5;

/// A request that has not been sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Request(pub(crate) wit::Request);

/// Begins a GET, which needs the `observe` class.
pub fn get(url: impl Into<String>) -> Request {
    Request::new("GET", url)
}

/// Begins a POST, which needs the `commit` class and a [`Step::http`](crate::Step::http).
pub fn post(url: impl Into<String>) -> Request {
    Request::new("POST", url)
}

/// Sends the requests side by side, and follows no redirect.
pub fn send_all(requests: impl IntoIterator<Item = Request>) -> Vec<Result<Response>> {
    let requests: Vec<_> = requests.into_iter().map(|request| request.0).collect();
    let replies = host::http::send(&requests).into_iter();
    replies.map(|reply| Ok(reply?.into())).collect()
}

/// The text with all but letters, digits and `-._~` escaped, fit for any part of a URL.
pub fn encoded(text: &str) -> String {
    const KEPT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    percent_encoding::utf8_percent_encode(text, KEPT).to_string()
}

impl Request {
    /// Begins a request with any method.
    pub fn new(method: &str, url: impl Into<String>) -> Request {
        Request(wit::Request {
            method: method.to_owned(),
            url: url.into(),
            headers: Vec::new(),
            body: Vec::new(),
            device: None,
            timeout_ms: None,
        })
    }

    /// Adds a parameter to the URL, escaped, and drops any fragment, which is never sent.
    pub fn query(mut self, name: &str, value: &str) -> Request {
        if let Some(fragment) = self.0.url.find('#') {
            self.0.url.truncate(fragment);
        }
        let joint = if self.0.url.contains('?') { '&' } else { '?' };
        self.0.url += &format!("{joint}{}={}", encoded(name), encoded(value));
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Request {
        self.0.headers.push(wit::Header {
            name: name.to_owned(),
            value: value.into(),
        });
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Request {
        self.0.body = body.into();
        self
    }

    /// Sets a JSON body, indented, since an approver will read it.
    pub fn json(self, body: &impl Serialize) -> Result<Request> {
        let body = serde_json::to_vec_pretty(body)?;
        Ok(self.header("content-type", "application/json").body(body))
    }

    /// Makes the URL's `localhost` mean this granted device.
    pub fn on_device(mut self, serial: impl Into<String>) -> Request {
        self.0.device = Some(serial.into());
        self
    }

    /// Gives up before the call's deadline.
    pub fn timeout(mut self, timeout: Duration) -> Request {
        self.0.timeout_ms = Some(crate::milliseconds(timeout));
        self
    }

    /// The method.
    pub fn method(&self) -> &str {
        &self.0.method
    }

    /// The URL.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// Each header's name and value.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.headers.iter().map(|it| (&*it.name, &*it.value))
    }

    /// The body.
    pub fn content(&self) -> &[u8] {
        &self.0.body
    }

    /// The device that it is for, if any.
    pub fn device(&self) -> Option<&str> {
        self.0.device.as_deref()
    }

    /// Sends it. Any status is a [`Response`]. A GET's redirects are followed, each as a new
    /// request that the grant must cover.
    ///
    /// The error `unreachable` means that nothing was changed, and `outcome_unknown` that a change
    /// was sent and not answered.
    pub fn send(&self) -> Result<Response> {
        let mut request = self.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = send_all([request.clone()]).remove(0)?;
            let is_redirect = matches!(response.status, 301..=303 | 307 | 308);
            match response.header("location") {
                Some(location) if is_redirect && request.method() == "GET" => {
                    request.0.url = location.to_owned();
                }
                _ => return Ok(response),
            }
        }
        let message = format!("{} redirects over {MOST_REDIRECTS} times", self.url());
        Err(Error::new("too_many_redirects", message))
    }
}

/// A whole reply. A redirect's `location` is always absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// Each header's name, in lower case, and value.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

impl Response {
    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let found = headers.find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Whether the status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body, as JSON.
    pub fn json<Body: DeserializeOwned>(&self) -> Result<Body> {
        Ok(serde_json::from_slice(&self.body)?)
    }
}

impl From<wit::Response> for Response {
    fn from(response: wit::Response) -> Response {
        let headers = response.headers.into_iter();
        Response {
            status: response.status,
            headers: headers.map(|it| (it.name, it.value)).collect(),
            body: response.body,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_not_lost_in_a_fragment() {
        let request = get("https://example.com/a#b?c")
            .query("town", "Köln #1")
            .query("days", "2");
        assert_eq!(
            request.url(),
            "https://example.com/a?town=K%C3%B6ln%20%231&days=2"
        );
    }
}
