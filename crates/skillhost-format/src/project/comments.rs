//! Changing TOML without losing its comments. `toml_edit` keeps a comment with the item after it,
//! and drops both together.

use toml_edit::{Array, Decor, DocumentMut, Item, RawString, Table, TableLike, Value};

/// Sets or removes a key. A value that stays the same is left as written, and a comment stays.
pub(super) fn set_key(table: &mut dyn TableLike, key: &str, value: Option<Value>) {
    let meaning =
        |value: &Value| value.clone().decorated("", "").to_string().parse::<toml::Value>().ok();
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(mut new)) => {
            if let (Some(old), Some(new)) = (old.as_array_mut(), new.as_array()) {
                edit_list(old, new);
            }
            if meaning(old) != meaning(&new) {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
        }
        (None, Some(new)) => drop(table.insert(key, Item::Value(new))),
        (_, None) => drop(table.remove(key)),
    }
}

/// Takes out what `new` lacks and appends what it adds, which is how lists usually change.
fn edit_list(list: &mut Array, new: &Array) {
    let has =
        |list: &Array, value: &Value| list.iter().any(|other| other.as_str() == value.as_str());
    remove_elements(list, |value| !has(new, value));
    for value in new {
        if let Some(name) = value.as_str().filter(|_| !has(list, value)) {
            push_in_style(list, name);
        }
    }
}

/// Only a comment on an element's own line goes with it.
pub(super) fn remove_elements(list: &mut Array, is_unwanted: impl Fn(&Value) -> bool) {
    while let Some(index) = { list.iter().position(&is_unwanted) } {
        let removed = list.remove(index);
        let before = text(removed.decor().prefix());
        let after = match list.get(index) {
            Some(next) => text(next.decor().prefix()),
            None => text(removed.decor().suffix()) + &text(Some(list.trailing())),
        };
        let joined = match (before.rsplit_once('\n'), after.split_once('\n')) {
            (Some((earlier_lines, _)), Some((_, later_lines))) => {
                format!("{earlier_lines}\n{later_lines}")
            }
            (None, Some(_)) => after,
            (None, None) if index == list.len() => after,
            (_, None) => before,
        };
        match list.get_mut(index) {
            Some(next) => next.decor_mut().set_prefix(joined),
            None => list.set_trailing(joined),
        }
    }
}

/// Appends on a line of its own if the last element has one, leaving comments where they are.
pub(super) fn push_in_style(array: &mut Array, name: &str) {
    let prefix = array.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some((_, indent)) = prefix.and_then(|prefix| prefix.rsplit_once('\n')) else {
        return array.push(name);
    };
    let indent = indent.to_owned();
    let mut after = String::new();
    if let Some(last) = array.iter_mut().last() {
        after += last.decor().suffix().and_then(|raw| raw.as_str()).unwrap_or_default();
        last.decor_mut().set_suffix("");
    }
    after += array.trailing().as_str().unwrap_or_default();
    let (comment, closing) = after.rsplit_once('\n').unwrap_or_default();
    array.push_formatted(Value::from(name).decorated(format!("{comment}\n{indent}"), ""));
    array.set_trailing(format!("\n{closing}"));
}

/// Removes a key of a top-level table, and says whether it was there. Comments right above it go
/// too, unless they open the file. Those that a blank line sets apart are about something else.
pub(super) fn remove_key(document: &mut DocumentMut, table: &str, key: &str) -> bool {
    let Some(parent) = document.get_mut(table).and_then(Item::as_table_like_mut) else {
        return false;
    };
    let key_prefix = parent.key(key).map(|key| text(key.leaf_decor().prefix())).unwrap_or_default();
    let next_key = parent
        .iter()
        .skip_while(|(other, _)| *other != key)
        .skip(1)
        .find(|(_, item)| item.is_value());
    let next_key = next_key.map(|(key, _)| key.to_owned());
    let Some(removed) = parent.remove(key) else { return false };

    let header = first_header(&removed);
    let prefix = header.map_or(key_prefix, |table| text(table.decor().prefix()));
    let opens_file = header.is_some() && !prefix.starts_with('\n');
    let kept = if opens_file {
        prefix.trim_end()
    } else {
        prefix.rsplit_once("\n\n").map_or("", |(apart, _)| apart)
    };
    if !kept.contains('#') {
        return true;
    }
    if let Some(mut next) =
        next_key.filter(|_| header.is_none()).and_then(|next| parent.key_mut(&next))
    {
        prepend(next.leaf_decor_mut(), kept);
        return true;
    }
    let position =
        header.or(document.get(table).and_then(Item::as_table)).and_then(Table::position);
    match table_after(document.as_table_mut(), position) {
        Some(next) => prepend(next.decor_mut(), kept),
        None => {
            let trailing = format!("{kept}\n{}", text(Some(document.trailing())));
            document.set_trailing(trailing);
        }
    }
    true
}

/// The first `[header]` that an item is written with, if it has any.
fn first_header(item: &Item) -> Option<&Table> {
    let table = item.as_table()?;
    if table.is_implicit() {
        table.iter().find_map(|(_, item)| first_header(item))
    } else {
        Some(table)
    }
}

/// The table whose header follows the one at `position` in the file.
fn table_after(table: &mut Table, position: Option<isize>) -> Option<&mut Table> {
    let children = table.iter_mut().filter_map(|(_, item)| item.as_table_mut());
    let later = children.filter_map(|child| {
        if !child.is_implicit() && child.position() > position {
            Some(child)
        } else {
            table_after(child, position)
        }
    });
    later.min_by_key(|table| table.position())
}

fn prepend(decor: &mut Decor, comments: &str) {
    let prefix = format!("{comments}\n\n{}", text(decor.prefix()).trim_start_matches('\n'));
    decor.set_prefix(prefix);
}

fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}
