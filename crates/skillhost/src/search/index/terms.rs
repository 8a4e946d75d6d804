//! From words to the terms of the index: folded and stemmed, less the commonest.

use std::collections::HashMap;

use tantivy::tokenizer::{
    AsciiFoldingFilter, Language, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer, Token,
    TokenStream, Tokenizer,
};

use crate::search::words::{Words, fold};

/// Bounds the memory that remembering takes.
const MOST_REMEMBERED: usize = 50_000;

/// Tasks are written as prose, and tantivy's stop words leave most of its grammar in.
const MORE_STOP_WORDS: &str = "i me my myself we our ours ourselves you your yours yourself \
    yourselves he him his himself she her hers herself its itself them theirs themselves what which \
    who whom those am were been being have has had having do does did doing would should could \
    ought can because until while about against between through during before after above below \
    from up down out off over under again further once here when where why how all any both each \
    few more most other some nor only own same so than too very";

/// The tokenizer of skills and of queries.
#[derive(Clone)]
pub(super) struct Terms {
    analyzer: TextAnalyzer,
    /// Stemming is most of the cost of indexing, and words repeat.
    remembered: HashMap<Box<str>, Option<Box<str>>>,
    token: Token,
}

impl Terms {
    pub(super) fn new() -> Self {
        let stop_words = StopWordFilter::new(Language::English);
        let analyzer = TextAnalyzer::builder(RawTokenizer::default())
            .filter(stop_words.unwrap_or_else(|| StopWordFilter::remove([])))
            .filter(StopWordFilter::remove(MORE_STOP_WORDS.split(' ').map(str::to_owned)))
            .filter(AsciiFoldingFilter)
            .filter(Stemmer::new(Language::English));
        Self { analyzer: analyzer.build(), remembered: HashMap::new(), token: Token::default() }
    }

    /// The term for a word, unless it is too common to tell skills apart.
    pub(super) fn of(&mut self, word: &str) -> Option<String> {
        let word = fold(word);
        self.analyzer.token_stream(&word).next().map(|token| token.text.clone())
    }

    /// Makes the word's term the current token, if it has one.
    fn take(&mut self, word: &str) -> bool {
        if let Some(term) = self.remembered.get(word) {
            self.token.text.clear();
            self.token.text.push_str(term.as_deref().unwrap_or_default());
            return term.is_some();
        }
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered.clear();
        }
        let term = self.of(word).map(String::into_boxed_str);
        self.remembered.insert(word.into(), term);
        self.take(word)
    }
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.token.reset();
        TermStream { terms: self, words: Words::new(text) }
    }
}

pub(super) struct TermStream<'a> {
    terms: &'a mut Terms,
    words: Words<'a>,
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        // A dropped word takes no position, so "size of the image" has the pair "size image".
        self.terms.token.position = self.terms.token.position.wrapping_add(1);
        self.words.any(|word| self.terms.take(word))
    }

    fn token(&self) -> &Token {
        &self.terms.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.terms.token
    }
}
