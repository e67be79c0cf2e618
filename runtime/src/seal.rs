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

type Nonce = [u8; NONCE_BYTES];

pub(crate) struct Sealer(XChaCha20Poly1305);

impl Default for Sealer {
    fn default() -> Self {
        Self(XChaCha20Poly1305::new(&random().into()))
    }
}

impl Sealer {
    /// Keyed by the server's name with `CATALOGEN_STATE_KEY` or else `given`, or at random.
    pub fn from_env(server: &str, given: Option<String>) -> Result<Self, StartError> {
        match settings::variable_or_file("CATALOGEN_STATE_KEY")?.or(given) {
            Some(secret) if secret.len() < 32 => {
                let problem = "CATALOGEN_STATE_KEY needs 32 characters or more; make one with `openssl rand -hex 32`";
                Err(problem.to_owned().into())
            }
            Some(secret) => {
                let key: [u8; 32] = Sha256::digest(format!("{server}\0{secret}")).into();
                Ok(Self(XChaCha20Poly1305::new(&key.into())))
            }
            None => Ok(Self::default()),
        }
    }

    /// `binding` is not carried, but must be the same for the seal to open.
    pub fn seal(&self, binding: &str, value: &impl Serialize, life: Duration) -> String {
        let expiry = SystemTime::now() + life;
        let plain = serde_json::to_vec(&(expiry, value)).expect("sealed state is plain data");
        self.encrypt(binding, &plain, random(), NONCE_BYTES)
    }

    /// `None` for a token that is altered, expired, or bound to something else.
    pub fn open<T: DeserializeOwned>(&self, binding: &str, token: &str) -> Option<T> {
        let plain = self.decrypt(binding, token, [0; NONCE_BYTES], NONCE_BYTES)?;
        let (expiry, value): (SystemTime, T) = serde_json::from_slice(&plain).ok()?;
        (SystemTime::now() < expiry).then_some(value)
    }

    /// The token carries the first `carried` bytes of `nonce`.
    fn encrypt(&self, binding: &str, plain: &[u8], nonce: Nonce, carried: usize) -> String {
        let payload = Payload { msg: plain, aad: binding.as_bytes() };
        let sealed = self.0.encrypt(&nonce.into(), payload).expect("sealed state is below 256 GB");
        URL_SAFE_NO_PAD.encode([&nonce[..carried], &sealed].concat())
    }

    fn decrypt(
        &self,
        binding: &str,
        token: &str,
        mut nonce: Nonce,
        carried: usize,
    ) -> Option<Vec<u8>> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (start, sealed) = bytes.split_at_checked(carried)?;
        nonce[..carried].copy_from_slice(start);
        self.0.decrypt(&nonce.into(), Payload { msg: sealed, aad: binding.as_bytes() }).ok()
    }
}

/// Seals that a model has to copy, and that never expire. Most of the nonce comes from the binding
/// and is not carried, so its random part need differ only among the seals of one binding.
#[cfg(feature = "backends")]
impl Sealer {
    const RANDOM_BYTES: usize = 8;

    pub fn seal_briefly(&self, binding: &str, plain: &[u8]) -> String {
        let mut nonce = Self::nonce_of(binding);
        nonce[..Self::RANDOM_BYTES].copy_from_slice(&random::<{ Self::RANDOM_BYTES }>());
        self.encrypt(binding, plain, nonce, Self::RANDOM_BYTES)
    }

    pub fn open_brief(&self, binding: &str, token: &str) -> Option<Vec<u8>> {
        self.decrypt(binding, token, Self::nonce_of(binding), Self::RANDOM_BYTES)
    }

    fn nonce_of(binding: &str) -> Nonce {
        let digest = Sha256::digest(binding);
        std::array::from_fn(|index| digest[index])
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
