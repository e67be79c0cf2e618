//! Reads a connection URL. No error repeats it, since it holds a password.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use catalogen_rules::Invalid;
use mysql_async::{ClientIdentity, Opts, OptsBuilder, SslOpts};
use url::Url;

/// Options that other clients need, and that say what holds here anyway.
const IMPLIED: [&str; 3] = ["charset", "parsetime", "useunicode"];
const PASSED_ON: [&str; 3] = ["socket", "compression", "enable_cleartext_plugin"];

#[derive(Default)]
struct Tls {
    mode: Option<String>,
    /// The name in the certificate, where that is not the host.
    name: Option<String>,
    roots: Option<PathBuf>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

fn unusable(remedy: impl Into<String>) -> Invalid {
    Invalid::new("this is not a usable URL", remedy)
}

/// Files that `url` names are found from `folder`.
pub(super) fn parse(url: &str, folder: &Path) -> Result<OptsBuilder, Invalid> {
    let malformed = || unusable("expected a URL such as mysql://user:password@host/database");
    let mut url = Url::parse(url).map_err(|_| malformed())?;
    if url.scheme() == "mariadb" {
        url.set_scheme("mysql").map_err(|()| malformed())?;
    }
    let mut tls = Tls::default();
    let mut passed_on = Vec::new();
    for (name, value) in url.query_pairs().into_owned() {
        match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "sslmode" => tls.mode = Some(value.to_lowercase().replace('_', "-")),
            "sslname" => tls.name = Some(value),
            "sslca" | "sslrootcert" => tls.roots = Some(existing(&name, folder, &value)?),
            "sslcert" => tls.certificate = Some(existing(&name, folder, &value)?),
            "sslkey" => tls.key = Some(existing(&name, folder, &value)?),
            plain if IMPLIED.contains(&plain) => {}
            _ if PASSED_ON.contains(&name.as_str()) => passed_on.push((name, value)),
            _ => return Err(unusable(format!("the option `{name}` is not supported; remove it"))),
        }
    }
    url.query_pairs_mut().clear().extend_pairs(passed_on);
    let options = Opts::from_url(url.as_str()).map_err(|_| malformed())?;
    // In a URL of this scheme, the client takes an IPv4 address for a name.
    let is_loopback = options.addr_is_loopback()
        || options.ip_or_hostname().parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let tls = tls.options(is_loopback || options.socket().is_some())?;
    // Left to itself, the client would move from a tunnel's port to some local server's socket.
    Ok(OptsBuilder::from_opts(options).prefer_socket(false).ssl_opts(tls))
}

fn existing(option: &str, folder: &Path, file: &str) -> Result<PathBuf, Invalid> {
    let path = folder.join(file);
    let missing = || unusable(format!("there is no file `{file}` for `{option}`; name a PEM file"));
    path.is_file().then_some(path).ok_or_else(missing)
}

impl Tls {
    fn options(self, is_local: bool) -> Result<Option<SslOpts>, Invalid> {
        let is_plain = is_local && self.roots.is_none() && self.certificate.is_none();
        match self.mode.as_deref() {
            None if is_plain => return Ok(None),
            Some("disabled" | "disable") => return Ok(None),
            // Each checks the name too. mysql_async's switch to skip that has no effect with this rustls.
            None
            | Some("required" | "require" | "verify-ca" | "verify-identity" | "verify-full") => {}
            Some(_) => {
                return Err(unusable(
                    "`ssl-mode` must be DISABLED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY",
                ));
            }
        }
        let identity = match (self.certificate, self.key) {
            (Some(certificate), Some(key)) => {
                Some(ClientIdentity::new(certificate.into(), key.into()))
            }
            (None, None) => None,
            _ => return Err(unusable("`ssl-cert` and `ssl-key` go together; give both")),
        };
        let options = SslOpts::default()
            .with_client_identity(identity)
            .with_danger_tls_hostname_override(self.name)
            .with_disable_built_in_roots(true);
        Ok(Some(options.with_root_certs(match self.roots {
            Some(file) => vec![file.into()],
            None => {
                let system = rustls_native_certs::load_native_certs().certs;
                system.iter().map(|root| root.to_vec().into()).collect()
            }
        })))
    }
}
