//! Waiting for a page to come to something.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Error, Result, action, browser, context};

use crate::element::given;
use crate::standing::Standing;

const USUAL_SECONDS: f64 = 10.0;
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// What is kept of the call's time, to say what did not happen.
const RESERVE: Duration = Duration::from_secs(1);

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    /// Words that the page is to show.
    text: Option<String>,
    /// CSS that a visible element is to match.
    selector: Option<String>,
    /// A part of the address that the tab is to have.
    url: Option<String>,
    /// Wait until they are gone instead.
    #[serde(default)]
    gone: bool,
    /// How long to wait at most: 10 by default. With nothing to wait for, it waits this long.
    #[schemars(range(min = 0, max = 120))]
    seconds: Option<f64>,
}

/// Wait until some text, an element or an address is there, or is gone.
#[action(effects(observe), timeout_seconds = 130)]
pub fn wait(wait: Wait) -> Result<Standing> {
    let wait = Wait {
        text: given(wait.text),
        selector: given(wait.selector),
        url: given(wait.url),
        ..wait
    };
    let has_aim = wait.text.is_some() || wait.selector.is_some() || wait.url.is_some();
    let seconds = wait.seconds.or(has_aim.then_some(USUAL_SECONDS));
    let seconds = seconds
        .ok_or_else(|| Error::bad_argument("text", "give text, selector, url or seconds"))?;
    let most = Duration::from_secs_f64(seconds).min(context::time_left().saturating_sub(RESERVE));
    let began = Instant::now();
    if !has_aim {
        std::thread::sleep(most);
    }
    loop {
        let unmet = match wait.unmet() {
            Ok(None) => return Ok(browser::look()?.into()),
            Ok(Some(unmet)) => unmet,
            Err(error) if error.code.as_str() == "page_changed" => "the page to rest".to_owned(),
            Err(error) => return Err(error),
        };
        if began.elapsed() >= most {
            let message = format!("waited {:.1} s in vain for {unmet}", most.as_secs_f64());
            return Err(Error::new("browser_timeout", message).retryable());
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

impl Wait {
    /// The first thing that is not yet as it should be.
    fn unmet(&self) -> Result<Option<String>> {
        let change = if self.gone { "go" } else { "appear" };
        let unmet = |kind: &str, what: &str| Ok(Some(format!("the {kind} {what:?} to {change}")));
        if let Some(part) = &self.url {
            let is_there = |tab: &browser::Tab| tab.current && tab.url.contains(part);
            if browser::tabs()?.iter().any(is_there) == self.gone {
                return unmet("address", part);
            }
        }
        if let Some(selector) = &self.selector
            && (browser::count(selector)? > 0) == self.gone
        {
            return unmet("selector", selector);
        }
        if let Some(text) = &self.text
            && folded(&browser::text(None, u32::MAX)?).contains(&folded(text)) == self.gone
        {
            return unmet("text", text);
        }
        Ok(None)
    }
}

/// A page's case and line breaks are its styling, which whoever waits can't know.
fn folded(text: &str) -> String {
    Vec::from_iter(text.split_whitespace())
        .join(" ")
        .to_lowercase()
}
