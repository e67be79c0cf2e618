//! A source's `settings`, which tell row-level security who a transaction is for.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};

use crate::{Caller, Error, caller};

/// The tables that have policies, and that the present role reads in spite of them.
const UNGUARDED_TABLES: &str = "select oid::regclass::text from pg_class where relrowsecurity \
    and not row_security_active(oid) and has_any_column_privilege(oid, 'select') order by 1";

/// A migration can change a table's owner while the server runs.
const VERIFIED_FOR: Duration = Duration::from_secs(1);

pub(super) struct Rights {
    settings: IndexMap<String, String>,
    /// When the policies were last seen to bind this account. `None` where they need not.
    verified: Option<Mutex<Option<Instant>>>,
}

/// The settings of one transaction, as names and values in turn.
pub(super) struct Assignments(Vec<String>);

impl Rights {
    pub fn new(settings: IndexMap<String, String>) -> Self {
        let is_personal = settings.values().any(|value| caller::is_personal(value));
        // A role that the token names may be one that is meant to see every row.
        let has_own_roles = settings.get("role").is_some_and(|role| caller::is_personal(role));
        Self { settings, verified: (is_personal && !has_own_roles).then(Mutex::default) }
    }

    pub fn of(&self, caller: &dyn Caller) -> Result<Assignments, Error> {
        let mut assignments = Vec::new();
        for (name, value) in &self.settings {
            let filled = caller::fill(value, caller)?;
            // PostgreSQL takes this for the account's own role.
            if name == "role" && filled == "none" {
                return Err(Error::Explained(
                    "This caller has no role in the database.".to_owned(),
                ));
            }
            assignments.extend([name.clone(), filled]);
        }
        Ok(Assignments(assignments))
    }

    /// Those that are the same for every caller. `None` if a query cannot be prepared with only these.
    pub fn of_nobody(&self) -> Option<Assignments> {
        let mut assignments = Vec::new();
        for (name, value) in &self.settings {
            match caller::is_personal(value) {
                true if matches!(name.as_str(), "role" | "search_path") => return None,
                true => {}
                false => assignments.extend([name.clone(), value.clone()]),
            }
        }
        Some(Assignments(assignments))
    }

    /// Policies do not bind a superuser or a table's owner, who would give any caller every row.
    pub async fn verify(
        &self,
        client: &Client,
    ) -> Result<Result<(), Error>, tokio_postgres::Error> {
        let Some(verified) = &self.verified else { return Ok(Ok(())) };
        let verified = || verified.lock().unwrap_or_else(PoisonError::into_inner);
        if verified().is_some_and(|time| time.elapsed() < VERIFIED_FOR) {
            return Ok(Ok(()));
        }
        let rows = client.query_typed(UNGUARDED_TABLES, &[]).await?;
        if rows.is_empty() {
            *verified() = Some(Instant::now());
            return Ok(Ok(()));
        }
        tracing::error!(
            "row-level security does not bind this account on {}; connect as one that is no \
             superuser and owns none of them, or name such a `role` under `settings`",
            catalogen_rules::name::list(rows.iter().map(|row| row.get::<_, &str>(0)))
        );
        Ok(Err(Error::Explained(
            "This server's database account bypasses row-level security, so the call was refused. \
             Its log has the remedy."
                .to_owned(),
        )))
    }
}

impl Assignments {
    /// They end with the transaction, so neither the next call nor a pooler's next client has them.
    pub async fn apply(&self, client: &Client) -> Result<(), tokio_postgres::Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let call = |name| format!("set_config(${name}, ${}, true)", name + 1);
        let calls = Vec::from_iter((1..self.0.len()).step_by(2).map(call));
        let bound = self.0.iter().map(|text| (text as &(dyn ToSql + Sync), Type::TEXT));
        let statement = format!("select {}", calls.join(", "));
        client.query_typed(&statement, &Vec::from_iter(bound)).await.map(drop)
    }
}
