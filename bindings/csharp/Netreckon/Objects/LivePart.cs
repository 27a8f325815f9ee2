namespace Netreckon.Objects
{
    /// <summary>
    /// Keeps one part's entity and its engine's object in step. That one object is both simulated and drawn, so it is placed
    /// at a simulation state before each step, and drawn after the last. What is drawn is never read back.
    /// </summary>
    internal abstract class LivePart
    {
        protected LivePart(LiveObject live, PartType type, IPart component, uint id) => (Object, Type, Component, Id) = (live, type, component, id);

        internal LiveObject Object { get; }

        internal PartType Type { get; }

        internal IPart Component { get; }

        internal uint Id { get; }

        /// <summary>Whether this end moved it in the latest step.</summary>
        internal bool IsSimulated { get; private protected set; }

        /// <summary>The server's replica, or else the client's once that is drawn.</summary>
        internal abstract Replica? Replica { get; }

        /// <summary>Places it for the first time.</summary>
        internal abstract void Start();

        internal abstract void BeginStep();

        /// <summary>Follows the step of the physics.</summary>
        internal abstract void EndStep();

        /// <summary>Follows a frame's last step.</summary>
        internal virtual void EndSteps()
        {
        }

        internal abstract void EndFrame();

        /// <summary>Says that it has jumped to its state.</summary>
        internal abstract void Teleport();

        /// <summary>Takes in what the game has done to a free part since the last step, without waiting for the next.</summary>
        internal abstract void CatchUp();
    }

    internal abstract class LivePart<TState> : LivePart where TState : unmanaged
    {
        // A free part as it was at the end of the last frame.
        private TState lastFrame;

        protected LivePart(LiveObject live, PartType type, Schema<TState> schema, IPart component, uint id) : base(live, type, component, id) =>
            (Typed, Schema) = ((IPart<TState>)component, schema);

        /// <summary>The simulation state on a server and in a client's step, and otherwise what is drawn.</summary>
        internal abstract ref TState State { get; }

        /// <summary>A client's replica, while it has one.</summary>
        internal Replica<TState>? Drawn { get; set; }

        protected IPart<TState> Typed { get; }

        protected Schema<TState> Schema { get; }

        /// <summary>Whether the game moves it here, in its own frames. It is then only read.</summary>
        protected bool IsFreeHere => Type.IsFree && IsSimulated;

        internal sealed override void CatchUp()
        {
            if (IsFreeHere)
            {
                Typed.Capture(ref State);
                NoteJump();
            }
        }

        protected void Place(bool isSimulated)
        {
            IsSimulated = isSimulated;
            Typed.Place(State, isSimulated);
            NoteJump();
        }

        /// <summary>No tick may be sampled from before the present state.</summary>
        protected void NoteJump() => lastFrame = State;

        /// <summary>Frames and ticks do not line up, so a tick's state is a blend of the frames on either side of it.</summary>
        protected void SampleFrames()
        {
            TState thisFrame = State;
            Typed.Capture(ref thisFrame);
            State = Schema.Blend(lastFrame, thisFrame, Object.World.TickInFrame);
        }

        protected void RecordFrame() => Typed.Capture(ref lastFrame);
    }
}
