//! What counts as a secret, and which addresses may be sent one.

pub mod files;
mod names;
pub mod secrets;
mod shapes;

use url::{Host, Url};

/// What is sent there is either encrypted or never leaves this machine.
pub fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
