use catalogen_rules::name::{TOKEN_CLAIM, claim_variable};
use serde_json::{Map, Value};

use crate::{ToolError, settings};

/// Who is calling: the verified token over HTTP, and the environment on stdio.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    claims: Map<String, Value>,
    scopes: Scopes,
    /// A variable's name has no dots, so there `ORG_ID` stands for `org.id`.
    is_from_env: bool,
    /// It sent no token to a server that takes them.
    pub(crate) may_sign_in: bool,
    /// What sessions, tasks and sealed state are bound to.
    pub(crate) identity: String,
    token: Option<Token>,
}

/// What an issuer gave the caller. It has no accessor for handlers, since the protocol forbids
/// passing it on to a service.
#[derive(Clone)]
struct Token(String);

impl std::fmt::Debug for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Token")
    }
}

#[derive(Clone, Debug, Default)]
enum Scopes {
    /// All for whoever runs the process, and none for a request over HTTP.
    #[default]
    Unstated,
    All,
    Only(Vec<String>),
}

impl Caller {
    /// A caller with this subject. In a test it has every scope; over HTTP, only those that you grant.
    pub fn new(subject: &str) -> Self {
        Self::default().with_claim("sub", subject)
    }

    /// Adds a claim.
    #[must_use]
    pub fn with_claim(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.claims.insert(name.to_owned(), value.into());
        self.identity = identity(&self.claims);
        self
    }

    /// Grants only these scopes.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.scopes = Scopes::Only(scopes.into_iter().map(Into::into).collect());
        self
    }

    /// Grants every scope.
    #[must_use]
    pub fn with_all_scopes(mut self) -> Self {
        self.scopes = Scopes::All;
        self
    }

    /// The `sub` claim.
    pub fn subject(&self) -> Option<&str> {
        self.claim("sub")?.as_str()
    }

    /// A claim by its name in any letter case, or one within another by a path such as `org.id`.
    pub fn claim(&self, name: &str) -> Option<&Value> {
        find(&self.claims, name).or_else(|| {
            let wanted = self.is_from_env.then(|| claim_variable(name))?;
            Some(self.claims.iter().find(|(known, _)| claim_variable(known) == wanted)?.1)
        })
    }

    /// A claim that a call cannot do without.
    pub(crate) fn required_claim(&self, name: &str) -> Result<&Value, ToolError> {
        self.claim(name).filter(|value| !is_blank(value)).ok_or_else(|| lacking(name))
    }

    pub(crate) fn with_token(self, token: Option<String>) -> Self {
        Self { token: token.map(Token), ..self }
    }

    pub(crate) fn token(&self) -> Result<&str, ToolError> {
        self.token.as_ref().map(|token| token.0.as_str()).ok_or_else(|| lacking(TOKEN_CLAIM))
    }

    /// Fails unless the caller has each of `claims`.
    pub(crate) fn require(&self, claims: &[String]) -> Result<(), ToolError> {
        claims.iter().try_for_each(|claim| match claim.as_str() {
            TOKEN_CLAIM => self.token().map(drop),
            name => self.required_claim(name).map(drop),
        })
    }

    /// Whether the caller holds `scope`.
    pub fn has_scope(&self, scope: &str) -> bool {
        match &self.scopes {
            Scopes::Unstated | Scopes::All => true,
            Scopes::Only(scopes) => scopes.iter().any(|held| held == scope),
        }
    }

    pub(crate) fn has_scopes(&self, scopes: &[String]) -> bool {
        scopes.iter().all(|scope| self.has_scope(scope))
    }

    /// Whether an answer to this caller may not be shared with others.
    pub(crate) fn is_known(&self) -> bool {
        !self.claims.is_empty()
            || matches!(&self.scopes, Scopes::Only(scopes) if !scopes.is_empty())
    }

    /// Grants the scopes that an operator wrote, where `*` is all.
    pub(crate) fn with_written_scopes(self, words: &str) -> Self {
        let scopes =
            || words.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        if scopes().any(|scope| scope == "*") {
            self.with_all_scopes()
        } else {
            self.with_scopes(scopes())
        }
    }

    #[cfg(feature = "http")]
    pub(crate) fn with_stated_scopes_only(self) -> Self {
        if matches!(self.scopes, Scopes::Unstated) { self.with_scopes([""; 0]) } else { self }
    }

    #[cfg(feature = "http")]
    pub(crate) fn without_token() -> Self {
        Self { may_sign_in: true, ..Self::default() }.with_stated_scopes_only()
    }

    pub(crate) fn from_claims(claims: Map<String, Value>) -> Self {
        Self { identity: identity(&claims), claims, ..Self::default() }
    }

    /// Reads `CATALOGEN_CALLER_<CLAIM>` and `CATALOGEN_SCOPES`.
    pub(crate) fn from_env() -> Self {
        let claims = std::env::vars_os().filter_map(|(name, _)| {
            let name = name.to_str()?;
            let claim = name.strip_prefix("CATALOGEN_CALLER_")?.to_lowercase();
            Some((claim, settings::variable(name)?.into()))
        });
        let caller = Self { is_from_env: true, ..Self::from_claims(claims.collect()) };
        let caller = caller.with_token(settings::variable(&claim_variable(TOKEN_CLAIM)));
        match std::env::var_os("CATALOGEN_SCOPES") {
            Some(scopes) => caller.with_written_scopes(&scopes.to_string_lossy()),
            None => caller,
        }
    }
}

/// The error for a caller whose `claim` is missing or unusable.
pub(crate) fn lacking(claim: &str) -> ToolError {
    ToolError::new(format!(
        "This needs a signed-in caller with a valid `{claim}`. On stdio, set {}.",
        claim_variable(claim)
    ))
}

fn is_blank(claim: &Value) -> bool {
    match claim {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn identity(claims: &Map<String, Value>) -> String {
    serde_json::json!([claims.get("iss"), claims.get("sub")]).to_string()
}

/// A name can hold dots of its own, as in `https://example.com/org.id`.
fn find<'a>(claims: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    let member = |name: &str| {
        let in_any_case = || claims.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        claims.get(name).or_else(|| Some(in_any_case()?.1))
    };
    let nested =
        |(dot, _): (usize, &str)| find(member(&path[..dot])?.as_object()?, &path[dot + 1..]);
    member(path).or_else(|| path.match_indices('.').find_map(nested))
}
