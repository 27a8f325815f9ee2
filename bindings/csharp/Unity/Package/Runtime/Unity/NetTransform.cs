using System.Collections.Generic;
using Netreckon.Objects;
using UnityEngine;

namespace Netreckon
{
    /// <summary>Which end moves a <see cref="NetTransform"/>.</summary>
    public enum MovedBy
    {
        /// <summary>The server.</summary>
        Server,

        /// <summary>The player who owns it, whose word the server takes. The server moves one that has no owner.</summary>
        Owner,
    }

    /// <summary>
    /// Sends a Transform that one end moves as it likes, and smooths it at the others. The root's pose is in the world, and a
    /// child's is local.
    /// </summary>
    [AddComponentMenu("Netreckon/Net Transform")]
    [DisallowMultipleComponent]
    public sealed class NetTransform : NetComponent, IPart<TransformState>
    {
        [SerializeField, Tooltip("The end whose scripts, animation or physics move it. With Owner, the server trusts that player.")]
        private MovedBy movedBy = MovedBy.Server;

        [SerializeField, Min(0), Tooltip("The step of a position on the wire. 0 sends it exactly.")]
        private float precision = 0.001f;

        [SerializeField, Min(0), Tooltip("A longer move between two snapshots is drawn as a jump. 0 never jumps.")]
        private float snapDistance = 10;

        private BodyLock? bodyLock;
        private bool hadAuthority;

        /// <summary>Whether this end moves it. At any other end, what a script does to the Transform is overwritten.</summary>
        public bool HasAuthority => Part is { IsSimulated: true };

        private bool IsRoot => TryGetComponent(out NetObject _);

        /// <summary>Moves it with no smoothing on the way. The end with authority may call this, and the server always may.</summary>
        public void Teleport(Vector3 position, Quaternion rotation)
        {
            if (!IsServer && !SpawnedPart.IsSimulated)
            {
                throw new NetreckonException(ErrorCode.InvalidState, $"this client has no authority over '{name}', so it cannot teleport it");
            }
            transform.SetPositionAndRotation(position, rotation);
            // Or a CharacterController's next move would begin from where it was.
            Physics.SyncTransforms();
            Read(ref ((LivePart<TransformState>)SpawnedPart).State);
            SpawnedPart.Teleport();
        }

        internal PartType<TInput> CreateType<TInput>(string typeName) where TInput : unmanaged
        {
            var config = new TypeConfig { OwnerMode = movedBy == MovedBy.Owner ? ReplicaMode.Authoritative : ReplicaMode.Interpolated };
            // A child's position is local, so views and shapes must not go by it.
            config.PositionField = IsRoot ? null : "";
            // By way of a decimal, 0.001 stays 0.001, and whole numbers come back whole.
            var overrides = new Dictionary<string, NetFieldAttribute>
            {
                [nameof(TransformState.Position)] = new() { Precision = (double)(decimal)precision, SnapDistance = snapDistance },
            };
            return new PartType<TransformState, TInput>(typeName, config, isFree: true, overrides);
        }

        internal override void Detach()
        {
            bodyLock?.Release();
            (bodyLock, hadAuthority) = (null, false);
            base.Detach();
        }

        void IPart<TransformState>.Begin(ref TransformState state) => Read(ref state);

        void IPart<TransformState>.Capture(ref TransformState state) => Read(ref state);

        void IPart<TransformState>.Draw(in TransformState state) => Write(state);

        void IPart<TransformState>.Place(in TransformState state, bool isSimulated)
        {
            Write(state);
            // A Rigidbody would fight the poses that arrive.
            if (isSimulated)
            {
                bodyLock?.Release();
                bodyLock = null;
            }
            else if (bodyLock is null && TryGetComponent(out Rigidbody body))
            {
                // The lock gives back what it finds, and this motion will be long over by then.
                if (hadAuthority && !body.isKinematic)
                {
                    body.SetVelocity(Vector3.zero);
                    body.angularVelocity = Vector3.zero;
                    body.WakeUp();
                }
                bodyLock = BodyLock.Take(body);
            }
            hadAuthority = isSimulated;
        }

        private void Read(ref TransformState state)
        {
            Transform own = transform;
            (state.Position, state.Rotation) = IsRoot ? (own.position, own.rotation) : (own.localPosition, own.localRotation);
            state.Scale = own.localScale;
        }

        private void Write(in TransformState state)
        {
            Transform own = transform;
            if (IsRoot)
            {
                own.SetPositionAndRotation(state.Position, state.Rotation);
            }
            else
            {
                (own.localPosition, own.localRotation) = (state.Position, state.Rotation);
            }
            // A new scale rebuilds the colliders.
            if (own.localScale != state.Scale)
            {
                own.localScale = state.Scale;
            }
        }
    }

    internal struct TransformState
    {
        public Vector3 Position;
        [NetField(Precision = 0.001)] public Quaternion Rotation;
        [NetField(Precision = 0.001)] public Vector3 Scale;
    }
}
