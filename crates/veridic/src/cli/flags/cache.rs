use clap::Args;
use veridic::{Certificate, ProjectRequest, Result};
use veridic_report::terminal::neutralise;

use super::signing::Signing;
use crate::cli::{output, progress};

#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub struct CacheFlag {
    /// Run a project even if nothing has changed since its last verdict, and keep no verdict
    #[arg(long)]
    no_cache: bool,
}

impl CacheFlag {
    /// A signature vouches for a run, so one is made.
    pub fn verify(&self, request: &ProjectRequest, signing: &Signing) -> Result<Certificate> {
        if self.no_cache || signing.0.is_some() {
            return progress::shown(|bar| veridic::verify_project(request, bar));
        }
        let verified = progress::shown(|bar| veridic::verify_project_cached(request, bar))?;
        if verified.is_cached {
            output::remark(&format!(
                "cache hit: {} is unchanged since its run at {}. --no-cache runs it again.",
                neutralise(&request.project.to_string_lossy()),
                verified.certificate.generated_at
            ));
        }
        Ok(verified.certificate)
    }
}
