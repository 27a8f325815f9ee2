use crate::error::Result;
use crate::script::ByName;
use godot::prelude::*;

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Meaning {
    #[default]
    Automatic,
    Angle,
    Direction,
    Steps,
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Scope {
    #[default]
    Everyone,
    Owner,
    Local,
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Role {
    #[default]
    Automatic,
    Value,
    Buttons,
    OneShot,
    Shot,
    Sum,
}

/// One property that is sent, and how.
///
/// A [NetreckonSynchronizer] has a list of these, and so has a [NetreckonInput]. The property may be a `bool`, `int`,
/// `float`, vector, `Quaternion`, `Color`, `String`, `StringName`, a node that has a synchronizer, or a packed array of
/// bytes, 32-bit numbers, `Vector2` or `Vector3`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct NetreckonProperty {
    /// The property, such as `health` or `rotation:y`. A child's comes after that child's path, as in `Head:rotation:x`.
    #[export]
    #[var(set)]
    pub path: GString,
    /// The step between values on the wire, in the property's own units. A coarser one saves more bytes than any other
    /// setting. 0 sends exact values.
    #[export]
    #[init(val = 0.001)]
    pub precision: f64,
    /// The least value of each component. What is sent is clamped to the range. With `min` and `max` both 0 there is no range. Give every number of an input
    /// one, since a client can send anything within it.
    #[export]
    pub min: f64,
    /// The greatest value of each component.
    #[export]
    pub max: f64,
    /// What the value stands for: a `MEANING_` constant.
    #[export]
    pub meaning: Meaning,
    /// The most bytes of UTF-8 in a string, which is cut there, or the most items in a packed array.
    #[export(range = (1.0, 4096.0))]
    #[init(val = 64)]
    pub max_length: u32,

    /// Who is sent it: a `SCOPE_` constant.
    #[export_group(name = "State")]
    #[export]
    pub scope: Scope,
    /// The path of the property that this one is the rate of change of, for smoother curves and better guesses.
    /// `velocity`, `linear_velocity` and `angular_velocity` need none.
    #[export]
    pub rate_of: GString,
    /// How far a prediction may be off, beyond the precision, before it is corrected.
    #[export]
    pub tolerance: f64,
    /// A step's result is rounded up in some ticks and down in others, so that motion below the precision adds up. Turn this on
    /// for a property that the step sets outright, such as an aim, which would otherwise flicker between two values.
    #[export]
    pub round_to_nearest: bool,
    /// A larger change jumps, and is not blended. 0 never jumps.
    #[export]
    pub snap_distance: f64,
    /// Has the synchronizer emit `changed` when the server changes it.
    #[export]
    pub watch: bool,

    /// How the frames within one tick become that tick's input: a `ROLE_` constant.
    #[export_group(name = "Input")]
    #[export]
    pub role: Role,

    base: Base<Resource>,
}

#[godot_api]
impl NetreckonProperty {
    /// A `float` that is `rotation`, or a part of it, is an angle. Other floats and vectors are blended in a line.
    #[constant]
    const MEANING_AUTOMATIC: i64 = Meaning::Automatic as i64;
    /// A `float` in radians, which is blended the short way round.
    #[constant]
    const MEANING_ANGLE: i64 = Meaning::Angle as i64;
    /// A `Vector3` of length 1, or zero.
    #[constant]
    const MEANING_DIRECTION: i64 = Meaning::Direction as i64;
    /// A value that is never blended, such as a timer that starts again.
    #[constant]
    const MEANING_STEPS: i64 = Meaning::Steps as i64;

    /// Every client that sees the node.
    #[constant]
    const SCOPE_EVERYONE: i64 = Scope::Everyone as i64;
    /// Only the node's peer. The others have zero.
    #[constant]
    const SCOPE_OWNER: i64 = Scope::Owner as i64;
    /// It is rolled back with the rest, and never sent.
    #[constant]
    const SCOPE_LOCAL: i64 = Scope::Local as i64;

    /// Buttons for a `bool`, and a value for anything else.
    #[constant]
    const ROLE_AUTOMATIC: i64 = Role::Automatic as i64;
    /// A tick gets the latest frame's.
    #[constant]
    const ROLE_VALUE: i64 = Role::Value as i64;
    /// A `bool`, or an `int` of flags. A tick gets what any of its frames had, so no tap is lost.
    #[constant]
    const ROLE_BUTTONS: i64 = Role::Buttons as i64;
    /// A press that exactly one tick gets, such as a jump. It is cleared after each frame.
    #[constant]
    const ROLE_ONE_SHOT: i64 = Role::OneShot as i64;
    /// A one-shot that also has the server call `_net_shot`, with that frame's input and that frame's view of the world.
    #[constant]
    const ROLE_SHOT: i64 = Role::Shot as i64;
    /// A change since the last frame, such as mouse motion. A tick gets the sum. It is cleared after each frame.
    #[constant]
    const ROLE_SUM: i64 = Role::Sum as i64;

    #[func]
    fn set_path(&mut self, path: GString) {
        // The inspector then lists it by its path.
        self.base_mut().set_name(&path);
        self.path = path;
    }
}

impl NetreckonProperty {
    /// `settings` has any of the exported properties, by name.
    pub fn with(path: &GString, settings: &VarDictionary) -> Result<Gd<Self>> {
        let property = Self::new_gd();
        property.write("path", path.clone());
        for (name, value) in settings.iter_shared() {
            let name = name.to_string();
            let present: Variant = property.read(&name);
            ensure!(!present.is_nil(), ERR_INVALID_PARAMETER, "'{path}' has no setting '{name}'");
            let is_number = present.get_type() == VariantType::FLOAT && value.get_type() == VariantType::INT;
            let suits = is_number || present.get_type() == value.get_type();
            ensure!(
                suits,
                ERR_INVALID_PARAMETER,
                "the '{name}' of '{path}' cannot be {}",
                crate::script::described(&value)
            );
            property.write(&name, value);
        }
        Ok(property)
    }
}

pub type Properties = Array<Option<Gd<NetreckonProperty>>>;

/// A copy of a list with one more, since other instances of the scene may share the list.
pub fn added(list: &Properties, path: &GString, settings: &VarDictionary) -> Result<Properties> {
    let mut list = list.duplicate_shallow();
    list.push(Some(&NetreckonProperty::with(path, settings)?));
    Ok(list)
}
