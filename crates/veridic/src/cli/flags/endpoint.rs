use std::time::Duration;

use clap::Args;
use veridic::{Error, Result};
use veridic_edges::{Api, Client, Endpoint};
use veridic_report::terminal::neutralise;

use super::seconds;
use crate::cli::output;

/// A maker's own variable is read only by name, so that its key never goes to another's endpoint.
const KEY_VARIABLE: &str = "VERIDIC_MODEL_KEY";

#[derive(Debug, Args)]
#[command(next_help_heading = "Model")]
pub struct EndpointFlags {
    /// An Anthropic or OpenAI-compatible API to ask for proposals; docs/assist.md says what is sent
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The model's name at that endpoint
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// The wire format [default: anthropic for its own host or a path to /messages, else openai]
    #[arg(long, value_parser = ["anthropic", "openai"], requires = "endpoint")]
    api: Option<String>,
    /// The variable that holds the key [default: VERIDIC_MODEL_KEY, if it is set]
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    key_env: Option<String>,
    /// The limit on one request
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    model_timeout: Duration,
    /// The limit on one answer, its reasoning included
    #[arg(long, value_name = "N", default_value_t = 8192)]
    max_tokens: u32,
}

impl EndpointFlags {
    pub fn client(&self) -> Result<Option<Client>> {
        let Some((url, model)) = self.endpoint.clone().zip(self.model.clone()) else {
            return Ok(None);
        };
        let key = std::env::var(self.key_env.as_deref().unwrap_or(KEY_VARIABLE)).ok();
        if key.is_none() && self.key_env.is_some() {
            // What was typed may be the key itself.
            return Err(Error::new(
                "--key-env names no variable that is set. Give a name, not a key.",
            ));
        }
        let api =
            self.api.as_deref().map(|it| if it == "openai" { Api::OpenAi } else { Api::Anthropic });
        let endpoint =
            Endpoint { url, model, api, timeout: self.model_timeout, max_tokens: self.max_tokens };
        let tell = |text: &str| output::remark(&neutralise(text));
        Client::new(endpoint, key, tell).map(Some).map_err(Error::new)
    }

    pub fn required(&self) -> Result<Client> {
        self.client()?.ok_or_else(|| Error::new("this needs a model. Give --endpoint and --model."))
    }
}
