//! State that a client carries for us, and can neither read nor change.

use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{StartError, settings};

const NONCE_BYTES: usize = 24;

pub(crate) struct Sealer(XChaCha20Poly1305);

impl Sealer {
    /// Keyed by `CATALOGEN_STATE_KEY` and the server's name, or at random.
    pub fn from_env(server: &str) -> Result<Self, StartError> {
        let key: [u8; 32] = match settings::variable_or_file("CATALOGEN_STATE_KEY")? {
            Some(secret) if secret.len() < 32 => {
                let problem = "CATALOGEN_STATE_KEY needs 32 characters or more; make one with `openssl rand -hex 32`";
                return Err(problem.to_owned().into());
            }
            Some(secret) => Sha256::digest(format!("{server}\0{secret}")).into(),
            None => random(),
        };
        Ok(Self(XChaCha20Poly1305::new(&key.into())))
    }

    /// `binding` is not carried, but must be the same for the seal to open.
    pub fn seal(&self, binding: &str, value: &impl Serialize, life: Duration) -> String {
        let expiry = SystemTime::now() + life;
        let plain = serde_json::to_vec(&(expiry, value)).expect("sealed state is plain data");
        let nonce: [u8; NONCE_BYTES] = random();
        let payload = Payload { msg: &plain, aad: binding.as_bytes() };
        let sealed = self.0.encrypt(&nonce.into(), payload).expect("sealed state is below 256 GB");
        URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat())
    }

    /// `None` for a token that is altered, expired, or bound to something else.
    pub fn open<T: DeserializeOwned>(&self, binding: &str, token: &str) -> Option<T> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: sealed, aad: binding.as_bytes() };
        let plain = self.0.decrypt(&(*nonce).into(), payload).ok()?;
        let (expiry, value): (SystemTime, T) = serde_json::from_slice(&plain).ok()?;
        (SystemTime::now() < expiry).then_some(value)
    }
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// An id that cannot be guessed.
pub(crate) fn random_id() -> String {
    format!("{:032x}", u128::from_le_bytes(random()))
}

/// A short name for `text` that no other text has.
pub(crate) fn digest(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(&Sha256::digest(text)[..18])
}
