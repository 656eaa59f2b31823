//! What xa11y says of one element.

use std::rc::Rc;

use tollgate_policy::{Code, Result};
use xa11y::{Element, Toggled};

use super::explained;
use crate::engine::platform::{MOST_CHARACTERS, MOST_CHILDREN, Raw};
use crate::{Ability, Frame, Role, State};

pub fn describe(element: &Element) -> Result<Option<Raw>> {
    let mut children = match element.children().map_err(explained) {
        Err(error) if error.code == Code::NotFound => return Ok(None),
        children => children?,
    };
    let is_cut = children.len() > MOST_CHILDREN;
    children.truncate(MOST_CHILDREN);

    let (role, told) = (role(element), &element.states);
    let offers = |action: &str| element.actions.iter().any(|it| it == action);
    let is_text = matches!(role, Role::TextField | Role::TextArea);
    let states = [
        (State::Disabled, !told.enabled),
        (State::Secure, is_text && is_secure(element)),
        (State::Focused, told.focused),
        (State::Checked, told.checked == Some(Toggled::On)),
        (State::Selected, told.selected),
        (State::Expanded, told.expanded == Some(true)),
        (State::Modal, told.modal),
        (State::Active, told.active),
    ];
    let abilities = [
        (
            Ability::Press,
            !is_text && (offers("press") || offers("select")),
        ),
        (Ability::Focus, told.focusable),
        (
            Ability::SetValue,
            offers("set_value") || is_text && told.editable,
        ),
        (Ability::TypeText, is_text && told.editable),
    ];
    let value = element
        .value
        .as_ref()
        .map(|it| it.chars().take(MOST_CHARACTERS + 1).collect());
    let (name, value) = match role {
        Role::Text => (element.name.clone().or(value), None),
        _ => (element.name.clone(), value),
    };
    Ok(Some(Raw {
        role,
        name: name.unwrap_or_default(),
        hint: element.description.clone().unwrap_or_default(),
        value,
        states: states.iter().filter(|it| it.1).map(|it| it.0).collect(),
        abilities: abilities.iter().filter(|it| it.1).map(|it| it.0).collect(),
        frame: element.bounds.and_then(|it| {
            Frame::drawn(
                it.x,
                it.y,
                it.width.try_into().ok()?,
                it.height.try_into().ok()?,
            )
        }),
        is_showing: told.visible,
        is_visible: true,
        shortcuts: Vec::new(),
        children: children.into_iter().map(Rc::new).collect(),
        is_cut,
    }))
}

/// xa11y does not read UI Automation's `IsPassword`, but Windows gives no value for such a field.
fn is_secure(element: &Element) -> bool {
    let told = |key: &str| {
        element
            .raw
            .get(key)
            .and_then(|it| it.as_str())
            .unwrap_or_default()
    };
    [told("ax_role"), told("ax_subrole")].contains(&"AXSecureTextField")
        || told("class_name").contains("Password")
}

fn role(element: &Element) -> Role {
    use xa11y::Role as Told;

    match element.role {
        Told::Window => Role::Window,
        Told::Dialog | Told::Alert => Role::Dialog,
        Told::WebArea => Role::WebPage,
        Told::StaticText | Told::Tooltip => Role::Text,
        Told::Heading => Role::Heading,
        Told::Image => Role::Image,
        Told::Link => Role::Link,
        Told::Button => Role::Button,
        Told::CheckBox | Told::Switch => Role::CheckBox,
        Told::RadioButton => Role::RadioButton,
        Told::TextField => Role::TextField,
        Told::TextArea => Role::TextArea,
        Told::ComboBox => Role::ComboBox,
        Told::Slider => Role::Slider,
        Told::SpinButton => Role::SpinButton,
        Told::ProgressBar => Role::ProgressBar,
        Told::MenuBar => Role::MenuBar,
        Told::Menu => Role::Menu,
        Told::MenuItem => Role::MenuItem,
        Told::Toolbar => Role::Toolbar,
        Told::TabGroup => Role::TabGroup,
        Told::Tab => Role::Tab,
        Told::List => Role::List,
        Told::ListItem | Told::TreeItem => Role::ListItem,
        Told::Table => Role::Table,
        Told::TableRow => Role::Row,
        Told::TableCell => Role::Cell,
        Told::Separator | Told::ScrollBar | Told::ScrollThumb => Role::Separator,
        _ => Role::Group,
    }
}
