//! The `quest` plugin, through the real executable, a real adb server and real adbds.

mod approvals;
mod apps;
mod captures;
mod faults;
mod files;
mod groups;
mod network;
mod observing;
mod system;

use serde_json::Value;

use crate::harness::adb::{Adb, Headset};
use crate::harness::{Home, Outcome};

const TOUR: &str = "org.museum.tour";
/// If a shell reads this, it leaves the file `/run` behind.
const HOSTILE: &str = "a.b; >run $(>run) `>run` '\"é * &";

/// Granted headsets that have the tour installed and make up `@class`.
struct Room<const COUNT: usize> {
    home: Home,
    headsets: [Headset; COUNT],
    adb: Adb,
}

impl<const COUNT: usize> Room<COUNT> {
    fn new() -> Option<Room<COUNT>> {
        let (home, adb) = (Home::new(), Adb::start()?);
        let headsets = [(); COUNT].map(|()| adb.headset());
        let room = Room {
            home,
            headsets,
            adb,
        };
        room.configure("");
        room.home
            .run(&["grant", "quest", "--device", "@class"])
            .text();
        room.headsets.iter().for_each(|it| it.install(TOUR, 3));
        Some(room)
    }

    fn configure(&self, first_lines: &str) {
        let serials = Vec::from_iter(self.headsets.iter().map(|it| &it.serial));
        self.home.configure(&format!(
            "{first_lines}\n[adb.groups]\nclass = {serials:?}\n"
        ));
    }

    fn call(&self, action: &str, arguments: Value) -> Outcome {
        self.home.call(&format!("quest.{action}"), arguments)
    }

    /// Calls as the operator, who approves.
    fn change(&self, action: &str, arguments: Value) -> Outcome {
        let (address, arguments) = (format!("quest.{action}"), arguments.to_string());
        self.home
            .run(&["call", &address, "--args", &arguments, "--yes"])
    }

    /// The plan that an agent's call waits on.
    fn propose(&self, action: &str, arguments: Value) -> String {
        self.home
            .call_as_agent(&format!("quest.{action}"), arguments)
            .expect_plan()
    }
}

/// One member of each object in a list.
fn column(list: &Value, pointer: &str) -> Value {
    let cell = |row: &Value| row.pointer(pointer).cloned().unwrap_or_default();
    list.as_array().unwrap().iter().map(cell).collect()
}
