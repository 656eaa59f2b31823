//! Statements as banks write them and people save them, read through the public interface.

mod cases;
mod damage;
mod interface;
mod limits;
mod notations;
mod outcome;
mod pdf;
mod saving;
mod typeset;
mod workbook;
