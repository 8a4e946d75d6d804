//! Errors for a client: short, and silent about this machine and about what the gate hides.

use rmcp::model::{ErrorCode, ErrorData};
use skillhost::Error;

/// A message may repeat what the client sent, which can be of any size.
const LONGEST_MESSAGE: usize = 300;

pub(crate) fn short(code: ErrorCode, message: &str) -> ErrorData {
    let kept = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    let end = if kept.len() < message.len() { "…" } else { "" };
    ErrorData::new(code, format!("{kept}{end}"), None)
}

pub(crate) fn of_host(error: &Error) -> ErrorData {
    match error {
        Error::UnknownSkill { .. } | Error::UnknownFile { .. } | Error::InvalidPath(_) => {
            short(ErrorCode::RESOURCE_NOT_FOUND, &error.to_string())
        }
        Error::Limit { key, .. } => {
            short(ErrorCode::INVALID_PARAMS, &format!("that is past the server's limit on {key}"))
        }
        Error::Always { .. } => ErrorData::internal_error(
            "a skill that must always be on is unavailable; `skillhost prompt` on the server says why",
            None,
        ),
        _ => ErrorData::internal_error("the server could not read that", None),
    }
}

/// The Skills extension's methods have no code for "not found", and call such a URI invalid.
pub(super) fn as_invalid_params(mut error: ErrorData) -> ErrorData {
    if error.code == ErrorCode::RESOURCE_NOT_FOUND {
        error.code = ErrorCode::INVALID_PARAMS;
    }
    error
}

/// When rmcp cannot read a request's parameters, it hands the request on as one of an unknown
/// method. So the methods that we do know get the error for bad parameters.
pub(crate) fn of_method(method: &str) -> ErrorData {
    match method {
        "initialize"
        | "prompts/get"
        | "resources/read"
        | "resources/directory/read"
        | "resources/subscribe"
        | "resources/unsubscribe"
        | "skills/get"
        | "subscriptions/listen" => {
            short(ErrorCode::INVALID_PARAMS, &format!("invalid parameters for {method}"))
        }
        _ => short(ErrorCode::METHOD_NOT_FOUND, &format!("there is no method `{method}`")),
    }
}
