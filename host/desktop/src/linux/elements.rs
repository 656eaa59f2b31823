//! What AT-SPI says of one element.

use futures::try_join;
use tollgate_policy::Result;

use super::bus::{
    ACCESSIBLE, ACTION, Bus, COMPONENT, EDITABLE_TEXT, Object, TABLE, TEXT, VALUE, each,
};
use super::roles::{self, Flag, PASSWORD_TEXT, States};
use crate::engine::chord::{Chord, Key};
use crate::engine::platform::{MOST_CHARACTERS, MOST_CHILDREN, Raw};
use crate::{Ability, Frame, Role, State};

const ON_SCREEN: u32 = 0;
const LABELLED_BY: u32 = 2;
/// Of a table that is too long to read, so much is read from the first cell in view.
const ROWS_AND_COLUMNS: (i32, i32) = (40, 12);
const STATES: [(Flag, State); 7] = [
    (Flag::Focused, State::Focused),
    (Flag::Checked, State::Checked),
    (Flag::Pressed, State::Checked),
    (Flag::Selected, State::Selected),
    (Flag::Expanded, State::Expanded),
    (Flag::Modal, State::Modal),
    (Flag::Active, State::Active),
];

impl Bus {
    pub async fn name(&self, element: &Object) -> Result<Option<String>> {
        self.property(element, ACCESSIBLE, "Name").await
    }

    async fn states(&self, element: &Object) -> Result<Option<States>> {
        let words: Option<Vec<u32>> = self.ask(element, ACCESSIBLE, "GetState", &()).await?;
        Ok(words
            .and_then(|it| it.first().copied())
            .map(States)
            .filter(|it| !it.has(Flag::Defunct)))
    }

    pub async fn is_focused(&self, element: &Object) -> Result<bool> {
        Ok(self
            .states(element)
            .await?
            .is_some_and(|it| it.has(Flag::Focused)))
    }

    async fn frame(&self, element: &Object) -> Result<Option<Frame>> {
        let extents = self
            .ask(element, COMPONENT, "GetExtents", &ON_SCREEN)
            .await?;
        Ok(extents.and_then(|(x, y, width, height)| Frame::drawn(x, y, width, height)))
    }

    /// An app's open windows, with their titles and frames.
    pub async fn windows(&self, root: &Object) -> Result<Vec<(Object, String, Option<Frame>)>> {
        let children: Option<Vec<Object>> = self.ask(root, ACCESSIBLE, "GetChildren", &()).await?;
        let mut windows = Vec::new();
        for window in children.into_iter().flatten().take(MOST_CHILDREN) {
            if self
                .states(&window)
                .await?
                .is_some_and(|it| it.has(Flag::Showing))
            {
                let (title, frame) = try_join!(self.name(&window), self.frame(&window))?;
                windows.push((window, title.unwrap_or_default(), frame));
            }
        }
        Ok(windows)
    }

    pub async fn describe(&self, element: &Object) -> Result<Option<Raw>> {
        let (states, number, name, interfaces, count) = try_join!(
            self.states(element),
            self.ask::<u32>(element, ACCESSIBLE, "GetRole", &()),
            self.name(element),
            self.ask::<Vec<String>>(element, ACCESSIBLE, "GetInterfaces", &()),
            self.property::<i32>(element, ACCESSIBLE, "ChildCount"),
        )?;
        let Some((states, number)) = states.zip(number) else {
            return Ok(None);
        };
        let has = |interface: &str| interfaces.iter().flatten().any(|it| it == interface);
        let role = roles::role(number, states);
        let mut raw = Raw {
            role,
            name: name.unwrap_or_default(),
            states: STATES
                .iter()
                .filter(|it| states.has(it.0))
                .map(|it| it.1)
                .collect(),
            abilities: abilities(role, states, has).collect(),
            is_showing: states.has(Flag::Showing),
            is_visible: states.has(Flag::Visible),
            ..Raw::default()
        };
        if !states.has(Flag::Sensitive) && !states.has(Flag::Enabled) {
            raw.states.insert(State::Disabled);
        }
        if matches!(
            role,
            Role::Menu | Role::MenuItem | Role::Button | Role::CheckBox
        ) && has(ACTION)
        {
            let actions: Option<Vec<(String, String, String)>> =
                self.ask(element, ACTION, "GetActions", &()).await?;
            raw.shortcuts = actions
                .iter()
                .flatten()
                .flat_map(|it| shortcuts(&it.2))
                .collect();
        }
        if number == PASSWORD_TEXT {
            raw.states.insert(State::Secure);
        } else if raw.is_showing {
            raw.value = self.value(element, role, has(TEXT), has(VALUE)).await?;
        }
        if raw.is_showing {
            raw.frame = self.frame(element).await?;
            self.add_labels(element, &mut raw).await?;
        }
        (raw.children, raw.is_cut) = match count.unwrap_or_default() {
            0 => (Vec::new(), false),
            count if (1..=MOST_CHILDREN as i32).contains(&count) => (
                self.ask(element, ACCESSIBLE, "GetChildren", &())
                    .await?
                    .unwrap_or_default(),
                false,
            ),
            _ if has(TABLE) => (
                self.cells_in_view(element, raw.frame).await?,
                raw.is_showing,
            ),
            _ => {
                let positions = Vec::from_iter(0..MOST_CHILDREN as i32);
                let children = each(&positions, |it| {
                    self.ask::<Object>(element, ACCESSIBLE, "GetChildAtIndex", it)
                });
                (children.await?.into_iter().flatten().collect(), true)
            }
        };
        Ok(Some(raw))
    }

    async fn value(
        &self,
        element: &Object,
        role: Role,
        has_text: bool,
        has_number: bool,
    ) -> Result<Option<String>> {
        use Role::*;

        match role {
            Slider | SpinButton | ProgressBar if has_number => Ok(self
                .property::<f64>(element, VALUE, "CurrentValue")
                .await?
                .map(|it| it.to_string())),
            TextField | TextArea | Paragraph | Terminal | Cell | SpinButton if has_text => {
                let length = self
                    .property::<i32>(element, TEXT, "CharacterCount")
                    .await?;
                let end = length.unwrap_or_default().min(MOST_CHARACTERS as i32 + 1);
                self.ask(element, TEXT, "GetText", &(0, end)).await
            }
            _ => Ok(None),
        }
    }

    async fn add_labels(&self, element: &Object, raw: &mut Raw) -> Result<()> {
        let is_field = raw.abilities.contains(&Ability::SetValue)
            || raw.abilities.contains(&Ability::TypeText);
        if is_field || raw.role == Role::Button && raw.name.is_empty() {
            raw.hint = self
                .property(element, ACCESSIBLE, "Description")
                .await?
                .unwrap_or_default();
        }
        if is_field && raw.role != Role::ComboBox && raw.name.is_empty() {
            let relations: Option<Vec<(u32, Vec<Object>)>> =
                self.ask(element, ACCESSIBLE, "GetRelationSet", &()).await?;
            let labels = relations.iter().flatten().find(|it| it.0 == LABELLED_BY);
            if let Some(label) = labels.and_then(|it| it.1.first()) {
                raw.name = self.name(label).await?.unwrap_or_default();
            }
        }
        Ok(())
    }

    /// A spreadsheet has billions of cells, and asking for its children would hang it.
    async fn cells_in_view(&self, table: &Object, frame: Option<Frame>) -> Result<Vec<Object>> {
        let Some(frame) = frame else {
            return Ok(Vec::new());
        };
        let mut first = (0, 0);
        for below_headers in [4, 32, 64] {
            let point = (frame.x + 4, frame.y + below_headers, ON_SCREEN);
            let cell: Option<Object> = self
                .ask(table, COMPONENT, "GetAccessibleAtPoint", &point)
                .await?;
            let index: Option<i32> = match &cell {
                Some(cell) if !cell.1.ends_with("/null") => {
                    self.ask(cell, ACCESSIBLE, "GetIndexInParent", &()).await?
                }
                _ => None,
            };
            if let Some(index) = index.filter(|it| *it >= 0) {
                let at = |method| self.ask::<i32>(table, TABLE, method, &index);
                let (row, column) = try_join!(at("GetRowAtIndex"), at("GetColumnAtIndex"))?;
                first = (
                    row.unwrap_or_default().max(0),
                    column.unwrap_or_default().max(0),
                );
                break;
            }
        }
        let size = |name| self.property::<i32>(table, TABLE, name);
        let (rows, columns) = try_join!(size("NRows"), size("NColumns"))?;
        let span = |from: i32, most: i32, all: Option<i32>| {
            from..from.saturating_add(most).min(all.unwrap_or_default())
        };
        let rows = span(first.0, ROWS_AND_COLUMNS.0, rows);
        let places = rows.flat_map(|row| {
            span(first.1, ROWS_AND_COLUMNS.1, columns).map(move |column| (row, column))
        });
        let places = Vec::from_iter(places);
        let cells = each(&places, |it| {
            self.ask::<Object>(table, TABLE, "GetAccessibleAt", it)
        })
        .await?;
        Ok(cells
            .into_iter()
            .flatten()
            .filter(|it| !it.1.ends_with("/null"))
            .collect())
    }
}

fn abilities(
    role: Role,
    states: States,
    has: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Ability> {
    use Role::*;

    let is_editable = states.has(Flag::Editable) && !matches!(role, Table | Document | Group);
    let is_pressed = match role {
        Button | CheckBox | RadioButton | Link | MenuItem | Header => has(ACTION),
        Tab | Cell | Row | ListItem => has(ACTION) || states.has(Flag::Selectable),
        _ => false,
    };
    let is_set =
        is_editable && has(EDITABLE_TEXT) || matches!(role, Slider | SpinButton | ComboBox);
    let abilities = [
        (Ability::Press, is_pressed),
        (
            Ability::Focus,
            states.has(Flag::Focusable) && !matches!(role, Group | Cell),
        ),
        (Ability::SetValue, is_set),
        (Ability::TypeText, is_editable && role != Cell),
    ];
    abilities.into_iter().filter(|it| it.1).map(|it| it.0)
}

/// GTK writes `MNEMONIC;PATH;SHORTCUT`, as in `s;<Alt>f:s;<Primary>s`, or only the first.
fn shortcuts(binding: &str) -> Vec<Chord> {
    let parts = binding.split(';').step_by(2);
    let chords = parts.filter_map(|it| Chord::of(&it.replace('<', "").replace('>', "+")));
    chords
        .filter(|it| it.is_command() || !matches!(it.key, Key::Character(_)))
        .collect()
}
