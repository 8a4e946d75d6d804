//! How an action ends, and how anything fails.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, Render, html};
use serde_json::json;
use skillhost::{Diagnostic, Hint};

use crate::view::text::Sentence;

pub(crate) type Answer<T> = Result<T, Problem>;

/// An action that succeeded.
#[derive(Default)]
pub(crate) struct Done {
    /// The page to go to, if not the same one.
    pub(crate) go: Option<String>,
    /// What to say there.
    pub(crate) messages: Vec<String>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Done {
    pub(crate) fn saying(message: impl Into<String>) -> Self {
        Self { messages: vec![message.into()], ..Self::default() }
    }

    pub(crate) fn then(self, page: impl Into<String>) -> Self {
        Self { go: Some(page.into()), ..self }
    }
}

/// Why a page cannot be shown, or an action was refused.
#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    message: String,
    hint: Option<String>,
    /// The field that it is shown beside.
    field: Option<&'static str>,
    /// Something to look at or press, below the message.
    more: Option<Markup>,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let status = StatusCode::UNPROCESSABLE_ENTITY;
        Self { status, message: message.into(), hint: None, field: None, more: None }
    }

    pub(crate) fn missing(cause: impl Into<Self>) -> Self {
        Self { status: StatusCode::NOT_FOUND, ..cause.into() }
    }

    pub(crate) fn beside(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    pub(crate) fn offering(self, more: Markup) -> Self {
        Self { more: Some(more), hint: None, ..self }
    }

    pub(crate) fn of(error: &impl Hint) -> Self {
        Self { hint: error.hint(), ..Self::new(error.to_string()) }
    }
}

impl<E: Hint> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::of(&error)
    }
}

impl Render for Problem {
    fn render(&self) -> Markup {
        html! {
            p { (Sentence(&self.message)) }
            @if let Some(hint) = &self.hint { p.muted { (Sentence(hint)) } }
            @if let Some(more) = &self.more { (more) }
        }
    }
}

/// The form that the script shows.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = json!({ "field": self.field, "problem": self.render().into_string() });
        (self.status, Json(body)).into_response()
    }
}

/// Blames a failure on one field of the form.
pub(crate) trait Beside<T> {
    fn beside(self, field: &'static str) -> Answer<T>;
}

impl<T, E: Into<Problem>> Beside<T> for Result<T, E> {
    fn beside(self, field: &'static str) -> Answer<T> {
        self.map_err(|error| error.into().beside(field))
    }
}
