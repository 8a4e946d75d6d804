//! Relative links, and the headings that they name.

use skillhost_tests::checkout;

use crate::page::Page;

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in ["README.md", "docs"].into_iter().flat_map(Page::all) {
        for link in page.links.iter().filter(|link| !link.contains(':')) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_heading = || Page::read(&target).headings.iter().any(|h| anchor(h) == fragment);
            if !(target.exists() && (fragment.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}

#[test]
fn the_readme_links_to_every_page() {
    let links = Page::read(&checkout().join("README.md")).links;
    for page in Page::all("docs") {
        assert!(links.iter().any(|link| checkout().join(link) == page.path), "{:?}", page.path);
    }
}

/// The name that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let text = heading.to_lowercase().replace(' ', "-");
    text.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}
