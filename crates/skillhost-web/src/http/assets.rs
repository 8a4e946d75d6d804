//! The files that are built into the program.

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;

const STYLES: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/layout.css"),
    include_str!("../../assets/controls.css"),
    include_str!("../../assets/content.css"),
);

const ASSETS: [(&str, &str, &str); 3] = [
    ("/app.css", "text/css; charset=utf-8", STYLES),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("/icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

/// A browser may cache them: their addresses hold this run's token, so a later skillhost is never
/// given an older copy.
pub(super) fn router() -> Router {
    ASSETS.into_iter().fold(Router::new(), |router, (path, kind, content)| {
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "private, max-age=86400")];
        router.route(path, get((headers, content)))
    })
}
