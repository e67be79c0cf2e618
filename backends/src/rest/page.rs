//! Recognises the web pages that a gateway or a lapsed session sends in place of an answer.

/// A page says what it is within this many bytes.
const SCANNED_BYTES: usize = 64 << 10;
const LOGIN_WORDS: [&str; 7] = ["login", "logon", "signin", "sso", "saml", "authorize", "auth"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Page {
    Login,
    Other,
}

impl Page {
    /// `None` unless `body` is markup for a browser. Many services label a plain `OK` as HTML.
    pub fn of(body: &str) -> Option<Self> {
        let body = body.trim_start();
        if !body.starts_with('<') {
            return None;
        }
        let lower = body[..body.floor_char_boundary(SCANNED_BYTES)].to_lowercase();
        let squeezed = lower.replace(['"', '\'', ' ', '-'], "");
        let is_titled_login = ["<title", "<h1", "<body"].iter().any(|tag| {
            let text = squeezed.split_once(tag).and_then(|(_, rest)| rest.split_once('>'));
            let text = text.map_or("", |(_, text)| text.trim_start().trim_start_matches("please"));
            ["login", "signin", "sessionexpired"].iter().any(|words| text.starts_with(words))
        });
        let is_document =
            ["<!doctypehtml", "<html", "<body"].iter().any(|tag| squeezed.contains(tag));
        if squeezed.contains("type=password") || (is_document && is_titled_login) {
            return Some(Self::Login);
        }
        is_document.then_some(Self::Other)
    }
}

pub(super) fn is_login_path(path: &str) -> bool {
    let path = path.to_lowercase().replace(['-', '_'], "");
    path.split(['/', '.']).any(|segment| LOGIN_WORDS.contains(&segment))
}
