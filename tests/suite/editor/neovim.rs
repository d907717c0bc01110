//! Headless Neovim, set up with the lines that the manual gives.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Scratch, read, run};

pub struct Neovim {
    scratch: Scratch,
    command: Command,
}

impl Neovim {
    /// With `text` in the file `a ü.ho`, whose name needs escaping in a URI.
    pub fn editing(text: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("a ü.ho", text);
        let manual = read("docs/editors.md");
        let lines = manual.split("```lua\n").nth(1).unwrap();
        scratch.write("init.lua", lines.split("```").next().unwrap());
        let binary = Path::new(env!("CARGO_BIN_EXE_heardof")).parent().unwrap();
        let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("nvim");
        command.args(["--headless", "--clean", "-n"]);
        // Neovim 0.7 heeds `vim.filetype.add` only if it is asked to.
        command.args(["--cmd", "let g:do_filetype_lua = 1"]);
        command.current_dir(scratch.root()).stdin(Stdio::null());
        command.env("PATH", path).env_remove("HEARDOF_SOLVER");
        for logs in ["XDG_CACHE_HOME", "XDG_STATE_HOME"] {
            command.env(logs, scratch.root());
        }
        Self { scratch, command }
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    /// Runs Lua, which can call the functions of `user.lua`. Returns the file as it was last saved.
    #[track_caller]
    pub fn does(mut self, script: &str) -> String {
        self.scratch
            .write("user.lua", read("tests/suite/editor/user.lua"));
        self.scratch.write("script.lua", script);
        self.command.args(["-c", "luafile user.lua", "-c", "cquit"]);
        run(&mut self.command).exits(0).says("the script has ended");
        self.scratch.read("a ü.ho")
    }
}
