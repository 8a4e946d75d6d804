//! What a request says, wherever it says it: in its path, its query or a form.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::RequestExt;
use axum::body::to_bytes;
use axum::extract::{FromRequest, Multipart, RawPathParams, Request};
use axum::http::header::CONTENT_TYPE;
use skillhost::format::check_path;
use tempfile::TempDir;
use url::form_urlencoded;

use super::Problem;
use crate::app::App;

#[derive(Default)]
pub(crate) struct Input {
    fields: Vec<(String, String)>,
    upload: Option<(PathBuf, TempDir)>,
}

impl Input {
    /// The first value of a field. One that is missing is empty.
    pub(crate) fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// The trimmed value of a field, unless that is empty.
    pub(crate) fn filled(&self, name: &str) -> Option<&str> {
        Some(self.get(name).trim()).filter(|value| !value.is_empty())
    }

    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The file that was uploaded, which lasts as long as this does.
    pub(crate) fn upload(&self) -> Option<&Path> {
        self.upload.as_ref().map(|(path, _)| path.as_path())
    }

    fn extend(&mut self, encoded: &[u8]) {
        self.fields.extend(form_urlencoded::parse(encoded).into_owned());
    }
}

impl FromRequest<Arc<App>> for Input {
    type Rejection = Problem;

    async fn from_request(mut request: Request, app: &Arc<App>) -> Result<Self, Problem> {
        let mut input = Self::default();
        if let Ok(parts) = request.extract_parts::<RawPathParams>().await {
            input.fields.extend(parts.iter().map(|(key, value)| (key.into(), value.into())));
        }
        input.extend(request.uri().query().unwrap_or_default().as_bytes());
        let kind = request.headers().get(CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            let form = request.extract().await.map_err(unreadable)?;
            input.upload = receive(form, app.limits.pack_bytes).await?;
        } else {
            // Room for a `SKILL.md` with every byte escaped, and for the other fields.
            let most = app.limits.skill_md_bytes.saturating_mul(3).saturating_add(4 << 20);
            let body = to_bytes(request.into_body(), most.try_into().unwrap_or(usize::MAX));
            input.extend(&body.await.map_err(unreadable)?);
        }
        Ok(input)
    }
}

/// Stores a form's file under its own name, which messages then use.
///
/// One that is too large is cut just past the limit, for the library to refuse. The rest is still
/// read, since a browser does not look at an answer before it has sent everything.
async fn receive(mut form: Multipart, most: u64) -> Result<Option<(PathBuf, TempDir)>, Problem> {
    let Some(mut field) = form.next_field().await.map_err(unreadable)? else { return Ok(None) };
    let Some(name) = field.file_name().filter(|name| !name.is_empty()) else { return Ok(None) };
    let is_plain = check_path(name).is_ok() && !name.contains('/');
    let folder = TempDir::new().map_err(unreadable)?;
    let path = folder.path().join(if is_plain { name } else { "upload.zip" });
    let mut file = fs_err::File::create(&path).map_err(unreadable)?;
    let mut written = 0;
    while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
        if written <= most {
            file.write_all(&chunk).map_err(unreadable)?;
            written += chunk.len() as u64;
        }
    }
    Ok(Some((path, folder)))
}

fn unreadable(cause: impl Display) -> Problem {
    Problem::new(format!("the form could not be received: {cause}"))
}
