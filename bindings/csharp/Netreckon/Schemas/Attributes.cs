using System;

namespace Netreckon
{
    /// <summary>
    /// Says how a field of a state or an input is sent, blended and compared. Without it, a field is sent exactly.
    /// Distances are in the field's own units, and in radians for a quaternion or a direction.
    /// </summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NetFieldAttribute : Attribute
    {
        /// <summary>Takes the kind from the field's type.</summary>
        public NetFieldAttribute()
        {
        }

        /// <summary>Gives a kind that the type does not show, such as an angle or a direction.</summary>
        public NetFieldAttribute(FieldKind kind) => Kind = kind;

        /// <summary>How the field's bytes are read. A field that is larger than its kind is an array.</summary>
        public FieldKind Kind { get; }

        /// <summary>The name that peers compare, without case or underscores. The default is the field's own.</summary>
        public string? Name { get; set; }

        /// <summary>The step between values on the wire. 0 sends them exactly.</summary>
        public double Precision { get; set; }

        /// <summary>The least value of each component. Values are clamped to the range on the wire.</summary>
        public double Min { get; set; }

        /// <summary>The greatest value of each component. With both ends at 0 there is no range.</summary>
        public double Max { get; set; }

        /// <summary>How far two values may differ, on top of the precision, and still count as the same.</summary>
        public double Tolerance { get; set; }

        /// <summary>A change larger than this jumps, and is not blended or eased. 0 never jumps.</summary>
        public double SnapDistance { get; set; }

        /// <summary>An angle's full turn: 360 for degrees. 0 means radians.</summary>
        public double Period { get; set; }

        /// <summary>The field that this one is the rate of change of, which then gets Hermite curves.</summary>
        public string? RateOf { get; set; }

        /// <summary>The time that a rate is measured over: 1.0 / 60 for units a tick at 60 Hz. 0 means a second.</summary>
        public double RatePeriodSeconds { get; set; }

        /// <summary>Whether the field passes through the values in between.</summary>
        public FieldBlend Blend { get; set; }

        /// <summary>Who receives the field.</summary>
        public FieldScope Scope { get; set; }

        /// <summary>For a field of an input: whether it is a value, buttons, or a one-shot.</summary>
        public InputRole InputRole { get; set; }
    }

    /// <summary>Leaves a field out of the schema: it is never sent, blended, compared or rolled back.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NetIgnoreAttribute : Attribute
    {
    }
}
