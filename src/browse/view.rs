//! Drawing the state.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Wrap};
use unicode_width::UnicodeWidthStr;

use super::Action;
use super::find::Row;
use super::page::marked;
use super::state::{ACTIONS, State};
use crate::context::Context;
use crate::model::path;
use crate::output::{text, wrap};
use crate::scrub::without_controls;

pub const FAINT: Style = Style::new().dim();
pub const USER: Style = Style::new().green().bold();
pub const ASSISTANT: Style = Style::new().cyan().bold();
pub const BAD: Style = Style::new().red();
pub const HIT: Style = Style::new().red().bold().underlined().not_dim();
const KEY: Style = Style::new().yellow();
const PLACE: Style = Style::new().cyan();
const STRONG: Style = Style::new().bold();

/// From this width the preview is beside the list. In a narrower window it is below, if there is this much height.
const WIDE: u16 = 110;
const TALL: u16 = 14;
const LINES_PER_ROW: usize = 2;

pub fn draw(frame: &mut Frame, state: &mut State, context: &Context, is_page_coming: bool) {
    let footer = footer(state, frame.area().width.into());
    let footer_height = (footer.len() as u16).min(frame.area().height / 4);
    let [body, bottom] = Layout::vertical([Fill(1), Length(footer_height)]).areas(frame.area());
    frame.render_widget(Paragraph::new(footer), bottom);
    if state.is_reading {
        draw_page(frame, body, state, Borders::TOP, is_page_coming);
    } else {
        let [query, filters, body] = Layout::vertical([Length(1), Length(1), Fill(1)]).areas(body);
        draw_query(frame, query, state);
        draw_filters(frame, filters, state);
        let ([list, page], borders) = match body {
            _ if state.row().is_none() => ([body, Rect::ZERO], Borders::NONE),
            Rect { width: WIDE.., .. } => (Layout::horizontal([Percentage(50), Fill(1)]).areas(body), Borders::LEFT),
            Rect { height: TALL.., .. } => {
                (Layout::vertical([Length(body.height / 4 * 2), Fill(1)]).areas(body), Borders::TOP)
            }
            _ => ([body, Rect::ZERO], Borders::NONE),
        };
        draw_list(frame, list, state, context);
        draw_page(frame, page, state, borders, is_page_coming);
    }
    if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
        frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
}

fn draw_query(frame: &mut Frame, area: Rect, state: &State) {
    let [prompt, area] = Layout::horizontal([Length(2), Fill(1)]).areas(area);
    frame.render_widget(Span::styled(">", KEY), prompt);
    let (typed, cursor) = (state.input.text(), u16::try_from(state.input.before.width()).unwrap_or(u16::MAX / 2));
    let line = if typed.is_empty() { Line::styled("Type to search", FAINT) } else { Line::raw(typed) };
    let hidden = cursor.saturating_sub(area.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(line).scroll((0, hidden)), area);
    frame.set_cursor_position((area.x + (cursor - hidden), area.y));
}

fn draw_filters(frame: &mut Frame, area: Rect, state: &State) {
    let scope = &state.scope;
    let project = scope.project_path.as_deref().map(|project| path::last_part(project).to_owned());
    let (since, until) = (scope.since.as_ref(), scope.until.as_ref());
    let filters =
        [scope.source.clone(), project, since.map(|it| format!("since {it}")), until.map(|it| format!("until {it}"))];
    let mut line =
        Line::styled(format!("  {}", if state.is_stale() { "searching…" } else { &state.found.summary }), FAINT);
    for filter in filters.into_iter().flatten() {
        line.extend([Span::raw(" · "), Span::styled(without_controls(&filter).into_owned(), KEY.not_dim())]);
    }
    line.push_span(format!(" {}", "─".repeat(area.width.into())));
    frame.render_widget(line, area);
}

fn draw_list(frame: &mut Frame, area: Rect, state: &mut State, context: &Context) {
    state.list_height = (usize::from(area.height) / LINES_PER_ROW).max(1);
    state.first_shown = state.first_shown.clamp((state.selected + 1).saturating_sub(state.list_height), state.selected);
    if state.found.rows.is_empty() && !state.is_stale() {
        let advice = Paragraph::new(state.found.advice.as_str()).wrap(Wrap { trim: true });
        return frame.render_widget(advice.block(Block::new().padding(Padding::new(2, 2, 1, 0))), area);
    }
    let shown = state.found.rows.iter().enumerate().skip(state.first_shown).take(state.list_height);
    let area = Rect { width: area.width.saturating_sub(1), ..area };
    let lines = shown.flat_map(|(place, row)| lines_of(row, place == state.selected, area.width.into(), context));
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), area);
}

/// The session's name and age; then its agent, its project, and the hit or its length.
fn lines_of<'a>(row: &'a Row, is_selected: bool, columns: usize, context: &Context) -> [Line<'a>; LINES_PER_ROW] {
    let Row { session, hit } = row;
    let mark = Span::styled(if is_selected { "▌ " } else { "  " }, KEY);
    let age = format!(" {}", text::age(session.timestamp, context.now));
    let name = fitted(session.name(), columns.saturating_sub(mark.width() + age.len()));
    let name = Span::styled(name, if is_selected { STRONG } else { Style::new() });
    let first = Line::from(vec![mark.clone(), name, Span::styled(age, FAINT)]);

    let project = session.project_path.as_deref().map_or("?", path::last_part);
    let agent = format!("{}{} ", session.source, if session.parent_id.is_some() { " subagent" } else { "" });
    let mut second = Line::from(vec![mark, Span::styled(agent, KEY), Span::styled(project, PLACE), Span::raw("  ")]);
    let detail = match hit.as_ref().map(|hit| &hit.snippet) {
        Some(snippet) => {
            // A word or so comes before the first hit.
            let hit = snippet.highlights.first().map_or(0, |hit| hit.start);
            let lead = snippet.text.ceil_char_boundary(hit.saturating_sub(12));
            let start = snippet.text[lead..hit].find(' ').filter(|_| lead > 0).map_or(lead, |at| lead + at + 1);
            let cut = Span::raw(if start > 0 { "…" } else { "" });
            [vec![cut], marked(&snippet.text, start..snippet.text.len(), &snippet.highlights)].concat()
        }
        None => vec![Span::raw(text::count(session.user_message_count.unwrap_or(0), "prompt"))],
    };
    second.extend(detail.into_iter().map(|span| Span { style: FAINT.patch(span.style), ..span }));
    [first, second]
}

fn draw_page(frame: &mut Frame, area: Rect, state: &mut State, borders: Borders, is_coming: bool) {
    let block = Block::new().borders(borders).border_style(FAINT).padding(Padding::horizontal(1)).title("");
    let inner = block.inner(area);
    if inner.is_empty() {
        return;
    }
    state.page_height = inner.height.into();
    frame.render_widget(Paragraph::new(state.page.rows(inner.width.into(), inner.height.into())), inner);
    let place = match state.row() {
        _ if is_coming => "reading…".to_owned(),
        Some(row) if state.is_reading => {
            format!("{}% · {}", state.page.progress(inner.width.into(), inner.height.into()), row.session.name())
        }
        row => row.and_then(|row| row.session.project_path.clone()).unwrap_or_default(),
    };
    let gap = if borders == Borders::TOP { " " } else { "" };
    let title =
        Line::from(vec![Span::styled(format!("{gap}{} ", state.page.title), KEY.not_dim()), Span::raw(place + " ")]);
    frame.render_widget(block.title(title), area);
}

/// A remark, or else the keys, on as many lines as they need.
fn footer(state: &State, columns: usize) -> Vec<Line<'static>> {
    if let Some(remark) = &state.remark {
        let remark = without_controls(remark).replace('\n', " ");
        return wrap::rows(&remark, columns)
            .into_iter()
            .map(|row| Line::styled(remark[row].to_owned(), STRONG))
            .collect();
    }
    let offered = ACTIONS.iter().filter(|(_, action, _)| !(state.is_reading && *action == Action::Read));
    let key = |letter: char, action| {
        if action == state.main { "enter".to_owned() } else { format!("^{}", letter.to_ascii_uppercase()) }
    };
    let mut keys: Vec<_> = offered.map(|&(letter, action, name)| (key(letter, action), name)).collect();
    keys.sort_by_key(|(key, _)| key.starts_with('^'));
    let others: &[(&str, &str)] = match (state.is_reading, &state.found.terms) {
        (true, Some(_)) => &[("↑↓ space", "scroll"), ("n", "next hit"), ("esc", "back")],
        (true, None) => &[("↑↓ space", "scroll"), ("esc", "back")],
        (false, _) => &[("tab", "agent"), ("^F", "project"), ("esc", "quit")],
    };
    let mut lines = vec![Line::default()];
    for (key, name) in keys.into_iter().chain(others.iter().map(|&(key, name)| (key.to_owned(), name))) {
        if lines.last().is_some_and(|line| line.width() + key.width() + 1 + name.len() > columns) {
            lines.push(Line::default());
        }
        let hint = [Span::styled(key, KEY), Span::styled(format!(" {name}  "), FAINT)];
        lines.last_mut().into_iter().for_each(|line| line.extend(hint.clone()));
    }
    lines
}

/// Cut or padded to that many columns.
fn fitted(text: &str, columns: usize) -> String {
    let mut text = wrap::without_tabs(text);
    if text.width() > columns {
        while text.width() >= columns && text.pop().is_some() {}
        text.push('…');
    }
    let padding = " ".repeat(columns.saturating_sub(text.width()));
    text + &padding
}
