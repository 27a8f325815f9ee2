//! Messages, from the signals that the messengers list.

use super::accessor::{name_in, type_in};
use super::layout::{Field, Layout};
use super::value::Format;
use crate::error::Result;
use crate::ffi::c;
use crate::nodes::messenger::{Delivery, NetreckonMessenger};
use crate::script::children_of;
use godot::prelude::*;

pub struct MessageType {
    /// The entity type that it belongs to, or `None` if it is the session's.
    pub entity_type: Option<u32>,
    /// From the session or the entity's root to the messenger, and to the node that has the signal.
    pub messenger: NodePath,
    pub emitter: NodePath,
    pub signal: StringName,
    pub is_to_server: bool,
    pub delivery: u32,
    pub channel: u32,
    pub layout: Layout,
    pub arguments: Vec<Field>,
    /// Names the entity, where the library's own addressing cannot: from a client.
    pub addressee: Option<Field>,
}

/// Those of the messengers that are children of `holder`. Their signals are by default those of `root`.
pub fn messages_of(holder: &Gd<Node>, root: &Gd<Node>, entity_type: Option<u32>) -> Result<Vec<MessageType>> {
    let mut messages = Vec::new();
    for node in children_of::<NetreckonMessenger>(holder) {
        let messenger = node.bind();
        let emitter = if messenger.root_path.is_empty() {
            Some(root.clone())
        } else {
            node.get_node_or_null(&messenger.root_path)
        };
        let Some(emitter) = emitter else {
            bail!(ERR_INVALID_DECLARATION, "the root_path of {} leads nowhere", node.get_name())
        };
        let signals = [(&messenger.to_clients, false), (&messenger.to_server, true)];
        for (signal, is_to_server) in
            signals.iter().flat_map(|(list, way)| list.as_slice().iter().map(|name| (name, *way)))
        {
            let is_both = is_to_server && messenger.to_clients.contains(signal);
            ensure!(!is_both, ERR_INVALID_DECLARATION, "signal '{signal}' cannot go both ways: declare one for each");
            let mut layout = Layout::default();
            let arguments = arguments_of(&emitter, signal, messenger.max_length, &mut layout);
            let arguments = arguments.map_err(|error| error.within(format_args!("signal '{signal}'")))?;
            let reference = Format::of(VariantType::OBJECT, 1)?;
            let addressee = entity_type.filter(|_| is_to_server).map(|_| layout.add("(node)", reference, |_| {}));
            // The handshake compares a message's name only if it has a field.
            if arguments.is_empty() && addressee.is_none() {
                layout.add("(nothing)", Format::of(VariantType::BOOL, 1)?, |_| {});
            }
            messages.push(MessageType {
                entity_type,
                messenger: holder.get_path_to(&node),
                emitter: holder.get_path_to(&emitter),
                signal: signal.into(),
                is_to_server,
                delivery: if messenger.delivery == Delivery::Reliable {
                    c::DELIVERY_RELIABLE
                } else {
                    c::DELIVERY_UNRELIABLE
                },
                channel: messenger.channel,
                addressee,
                layout,
                arguments,
            });
        }
    }
    Ok(messages)
}

fn arguments_of(emitter: &Gd<Node>, signal: &GString, max_length: u32, layout: &mut Layout) -> Result<Vec<Field>> {
    let Some(info) = emitter.get_signal_list().iter_shared().find(|info| *signal == name_in(info).as_str()) else {
        bail!(ERR_INVALID_DECLARATION, "{} has no such signal", emitter.get_name())
    };
    let arguments = info.at("args").to::<AnyArray>();
    let fields = arguments.iter_shared().map(|argument| {
        let argument: VarDictionary = argument.to();
        let name = name_in(&argument);
        let format = Format::of(type_in(&argument), max_length).map_err(|error| error.within(&name))?;
        Ok(layout.add(&name, format, |_| {}))
    });
    fields.collect()
}
