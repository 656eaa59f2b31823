//! The host's own request on a plugin's behalf: the form that asks for a token.

use std::time::Duration;

use tollgate_policy::operation::Dial;
use tollgate_policy::{Origin, Permit, Result};

use super::FROM_PLUGIN;
use super::client::{Reuse, client, resolve, unreachable};

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 1 << 20;

/// Posts a form for the host itself, to an origin that `permit` allows, and gives the reply's status
/// and body. It blocks.
pub fn post_form(
    url: &url::Url,
    headers: &[(&str, String)],
    form: String,
    permit: impl for<'a> Fn(Dial<'a>) -> Result<Permit<Dial<'a>>>,
) -> Result<(u16, Vec<u8>)> {
    let origin = &Origin::of(url);
    permit(Dial {
        origin,
        addresses: &[],
    })?;
    crate::runtime::get()?.block_on(async {
        let addresses = &resolve(origin).await?;
        let mut request = client(permit(Dial { origin, addresses })?, Reuse::No)?
            .post(url.clone())
            .timeout(PATIENCE)
            .header("content-type", "application/x-www-form-urlencoded")
            .header(FROM_PLUGIN, "1")
            .body(form);
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let failed = |error: reqwest::Error| unreachable(origin, tollgate_https::cause(&error));
        let response = request.send().await.map_err(failed)?;
        let status = response.status().as_u16();
        let body = tollgate_https::body(response, MOST_BYTES).await;
        let excess = || unreachable(origin, "its answer is larger than 1 MiB");
        Ok((status, body.map_err(failed)?.ok_or_else(excess)?))
    })
}
