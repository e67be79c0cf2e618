//! The formats that articles are read from.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    Markdown,
    Mdx,
    Html,
    Word,
    Pdf,
    Delimited,
    Workbook,
    Json,
    JsonLines,
    Yaml,
    /// What a bundle has: articles that were read and found public already.
    Packed,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" => Self::Markdown,
            "mdx" => Self::Mdx,
            "html" | "htm" => Self::Html,
            "docx" => Self::Word,
            "pdf" => Self::Pdf,
            "csv" | "tsv" | "tab" => Self::Delimited,
            "xlsx" | "xlsm" | "xls" | "ods" => Self::Workbook,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "yaml" | "yml" => Self::Yaml,
            crate::Pack::EXTENSION => Self::Packed,
            _ => return None,
        })
    }

    pub fn is_markdown(self) -> bool {
        matches!(self, Self::Markdown | Self::Mdx)
    }

    /// Whether a site makes a page of it.
    pub fn is_page(self) -> bool {
        self.is_markdown() || self == Self::Html
    }

    /// Whether a site offers it as it is.
    pub fn is_attachment(self) -> bool {
        matches!(self, Self::Word | Self::Pdf)
    }

    /// Whether a file of it is one article.
    pub fn is_document(self) -> bool {
        self.is_page() || self.is_attachment()
    }
}

/// The extension of a file that is likely an article, in a format that is not read.
pub(super) fn unread_extension(path: &Path) -> Option<String> {
    const UNREAD: [&str; 13] = [
        "adoc", "asciidoc", "dita", "doc", "epub", "mdoc", "odt", "pages", "ppt", "pptx", "rst",
        "rtf", "txt",
    ];
    let extension = path.extension()?.to_str()?.to_lowercase();
    UNREAD.contains(&extension.as_str()).then_some(extension)
}
