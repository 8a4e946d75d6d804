//! The tantivy index: what a document holds, and how segments are written and read.

use std::num::NonZero;

use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Index, IndexSettings, SegmentReader, TantivyError, Term, doc};

use super::terms::Terms;
use crate::{Error, Skill};

pub(super) const NAME: Field = Field::from_field_id(0);
pub(super) const DESCRIPTION: Field = Field::from_field_id(1);
pub(super) const BODY: Field = Field::from_field_id(2);
const STAMP: Field = Field::from_field_id(3);

const TOKENIZER: &str = "skill-terms";
/// Each thread holds up to 15 MB, and is worth starting for this many skills.
const SKILLS_PER_THREAD: usize = 200;
const MOST_THREADS: usize = 4;

/// Some documents. Each is known by its skill's stamp, so an edited skill is a new document.
#[derive(Clone)]
pub(super) struct Segment {
    pub(super) reader: SegmentReader,
    /// By document number; none for a deleted document.
    pub(super) stamps: std::sync::Arc<[Option<u64>]>,
}

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    for name in ["name", "description", "body"] {
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing.clone()));
    }
    schema.add_u64_field("stamp", FAST | INDEXED);
    schema.build()
}

pub(super) fn builder() -> tantivy::IndexBuilder {
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    Index::builder().schema(schema()).settings(settings)
}

pub(super) fn read(index: &Index) -> tantivy::Result<Vec<Segment>> {
    let read = |segment| {
        let reader = SegmentReader::open(segment)?;
        let column = reader.fast_fields().u64("stamp")?;
        if column.num_docs() != reader.max_doc() {
            return Err(TantivyError::InternalError("a segment has the wrong length".into()));
        }
        let stamp = |document| column.first(document).filter(|_| !reader.is_deleted(document));
        Ok(Segment { stamps: (0..reader.max_doc()).map(stamp).collect(), reader })
    };
    index.searchable_segments()?.iter().map(read).collect()
}

/// What to do with a skill whose file cannot be opened just now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfUnread {
    /// A lasting index must not remember a passing failure.
    Skip,
    IndexHeader,
}

/// Adds and removes documents in one commit.
pub(super) fn write(
    index: &Index,
    added: &[&Skill],
    removed: impl IntoIterator<Item = u64>,
    if_unread: IfUnread,
) -> tantivy::Result<()> {
    index.tokenizers().register(TOKENIZER, Terms::new());
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let threads = (added.len() / SKILLS_PER_THREAD).clamp(1, cores.min(MOST_THREADS));
    let options = IndexWriterOptions::builder().num_worker_threads(threads).num_merge_threads(1);
    let mut writer = index.writer_with_options(options.build())?;
    for stamp in removed {
        writer.delete_term(Term::from_field_u64(STAMP, stamp));
    }
    for &skill in added {
        let body = match skill.document() {
            Ok(document) => document.body,
            Err(Error::Io(_)) if if_unread == IfUnread::Skip => continue,
            Err(_) => String::new(),
        };
        writer.add_document(doc!(
            NAME => skill.name(),
            DESCRIPTION => skill.description(),
            BODY => body,
            STAMP => skill.stamp(),
        ))?;
    }
    writer.commit()?;
    writer.wait_merging_threads()
}
