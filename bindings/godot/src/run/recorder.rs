//! Records a session to a file. A host records as the server that it is.

use super::{End, Run};
use crate::error::{Error, Result};
use crate::ffi::{Settings, Text, c, c_string, filled, sized};
use crate::script::{ByName, singleton};
use godot::prelude::*;
use std::cell::RefCell;
use std::fs::File;
use std::io::Write;

#[derive(Default)]
pub struct Recorder {
    output: RefCell<Option<Output>>,
}

/// It is no `FileAccess`, since that has a buffer, and does not say when emptying it fails.
struct Output {
    file: File,
    path: GString,
}

impl Output {
    fn create(path: &GString) -> Result<Self> {
        let on_disk: GString = singleton("ProjectSettings").ask("globalize_path", vslice![*path]);
        let file = File::create(on_disk.to_string()).map_err(|cause| cannot_write(path, &cause))?;
        Ok(Self { file, path: path.clone() })
    }

    fn write_chunks(&mut self, end: End) -> Result {
        while let Some(chunk) = next_chunk(end)? {
            self.file.write_all(&chunk).map_err(|cause| cannot_write(&self.path, &cause))?;
        }
        Ok(())
    }
}

impl Run {
    pub fn is_recording(&self) -> bool {
        self.recorder.output.borrow().is_some()
    }

    pub fn start_recording(&self, path: &GString, settings: &VarDictionary) -> Result {
        ensure!(!self.is_recording(), ERR_ALREADY_IN_USE, "the session is recording already");
        let mut config = filled(c::recorder_config_init)?;
        config.apply(settings)?;
        // The library goes first, so that a start which it refuses leaves an older file as it is.
        match self.end {
            End::Server(server) => c::server_start_recording(server, &config)?,
            End::Client(client) => c::client_start_recording(client, &config)?,
        };
        let output = Output::create(path).inspect_err(|_| abandon(self.end))?;
        self.recorder.output.replace(Some(output));
        Ok(())
    }

    pub fn stop_recording(&self) -> Result {
        let Some(mut output) = self.recorder.output.take() else { return Ok(()) };
        stop(self.end).and_then(|()| output.write_chunks(self.end)).inspect_err(|_| abandon(self.end))
    }

    pub fn add_marker(&self, text: &GString, code: u32) -> Result {
        let text = c_string(text);
        match self.end {
            _ if !self.is_recording() => Ok(()),
            End::Server(server) => c::server_add_marker(server, code, Text::new(&text)).map(drop),
            End::Client(client) => c::client_add_marker(client, code, Text::new(&text)).map(drop),
        }
    }

    /// A full disk ends the recording, and the game goes on.
    pub(super) fn write_recording(&self) {
        let written = self.recorder.output.borrow_mut().as_mut().map(|output| output.write_chunks(self.end));
        if let Some(Err(error)) = written {
            self.recorder.output.take();
            abandon(self.end);
            error.report();
            self.tell("recording_failed", vslice![error.message]);
        }
    }
}

fn cannot_write(path: &GString, cause: &std::io::Error) -> Error {
    error!(ERR_FILE_CANT_WRITE, "{path} cannot be written: {cause}")
}

fn stop(end: End) -> Result {
    match end {
        End::Server(server) => c::server_stop_recording(server).map(drop),
        End::Client(client) => c::client_stop_recording(client).map(drop),
    }
}

fn next_chunk(end: End) -> Result<Option<Vec<u8>>> {
    let next = |bytes: &mut [u8], length: &mut usize| match end {
        End::Server(server) => c::server_next_chunk(server, bytes, length),
        End::Client(client) => c::client_next_chunk(client, bytes, length),
    };
    Ok(Some(sized(0, next)?).filter(|chunk| !chunk.is_empty()))
}

fn abandon(end: End) {
    _ = match end {
        End::Server(server) => c::server_abandon_recording(server),
        End::Client(client) => c::client_abandon_recording(client),
    };
}
