#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| skillhost_fuzz::frontmatter(bytes));
