//! `token`.

use clap::Subcommand;
use serde_json::{Value, json};
use tollgate_gate::policy::{self, CallerName, Front, Result};

use super::Context;
use super::output::table;

/// Make, list and revoke the bearer tokens of `tollgate serve`
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  tollgate token create agent
  tollgate token revoke token-5d68a1c0")]
pub enum Token {
    /// Make a token. It is shown once, and can never approve or administer
    Create {
        /// The caller that it acts as
        #[arg(value_name = "CALLER")]
        name: CallerName,
    },
    /// List the valid tokens
    List,
    /// Revoke a token, from its next request
    Revoke {
        /// The token, its id, or a caller for all of theirs
        which: String,
    },
}

impl Token {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, output) = (context.session()?, context.output);
        let (heading, tokens) = match self {
            Token::Create { name } => {
                let (token, secret) = session.admin("token create")?.create_token(name.clone())?;
                let mut view = json!({ "token": secret, "id": token.id, "caller": name });
                let holder = context.gate()?.caller(name.clone(), Front::Http);
                if holder.tools()?.actions.is_empty() {
                    view["warning"] = json!(format!(
                        "{name} may call nothing yet. Set allow = […] under [callers.{name}] in tollgate.toml."
                    ));
                }
                return output.print(&view);
            }
            Token::List => ("tokens", session.admin("token list")?.tokens()?),
            Token::Revoke { which } => (
                "revoked",
                session.admin("token revoke")?.revoke_tokens(&which)?,
            ),
        };
        let list: Value = tokens.iter().map(view).collect();
        let for_people = || table::columns(&list, &["id", "caller", "created_at"]);
        output.print_as(&json!({ heading: list }), for_people)
    }
}

fn view(token: &policy::Token) -> Value {
    json!({ "id": token.id, "caller": token.caller, "created_at": token.created_at })
}
