//! A site or a help desk. Nothing is fetched, and no copy decides what the catalog lists.

use catalogen_articles::{Publisher, Remote, Settings};

use crate::check::{Checker, Location};

impl Checker<'_> {
    pub(super) fn remote_articles(
        &mut self,
        name: &str,
        at: Location<'_>,
        settings: &Settings,
        Remote { publisher, address }: Remote<'_>,
    ) {
        let key = publisher.key();
        self.url(at.get(key), address);
        self.authorities(at.get("ca"), &settings.ca);
        self.rule(at.get("refresh"), settings.refresh_interval());
        if publisher == Publisher::Site {
            let keys = ["auth", "url", "fields", "public", "assume_public", "encoding"];
            self.misplaced(
                at,
                &keys,
                "does not go with a site, which is read as any visitor sees it",
            );
        } else {
            self.misplaced(at, &["exclude", "encoding"], &format!("does not go with `{key}`"));
            match &settings.auth {
                Some(auth) if auth.exchange.is_some() => {
                    let reason = "needs a caller, and articles are fetched for all of them";
                    self.misplaced(at.get("auth"), &["exchange"], reason);
                }
                Some(auth) => self.auth(at.get("auth"), auth),
                None if publisher == Publisher::Zendesk => {}
                None => self.absent(
                    at.key(),
                    format!("`{key}` needs credentials"),
                    match publisher {
                        Publisher::Intercom => "add `auth: { bearer: \"${INTERCOM_TOKEN}\" }`",
                        _ => {
                            "add `auth: { basic: { username: \"${FRESHDESK_KEY}\", password: X } }`"
                        }
                    },
                ),
            }
        }
        #[cfg(feature = "articles")]
        self.selection_and_links(at, settings);
        if self.depth == crate::Depth::Advice {
            self.outcome.notes.push(format!("{name}: {}", last_copy(settings)));
        }
    }
}

#[cfg(feature = "articles")]
fn last_copy(settings: &Settings) -> String {
    let settings = catalogen_backends::Environment::default().fill(settings.clone());
    let fetched = settings.last_fetched().map(catalogen_backends::jiff::Timestamp::try_from);
    match fetched {
        Some(Ok(time)) => {
            format!("as fetched on {} UTC, {}", time.strftime("%F %R"), settings.load().report)
        }
        _ => "not fetched yet; a server does that when it starts, and so does `catalogen sync`"
            .to_owned(),
    }
}

#[cfg(not(feature = "articles"))]
fn last_copy(_: &Settings) -> &'static str {
    "fetched by the server"
}
