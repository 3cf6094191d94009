#nullable enable
using System;
using System.Collections.Generic;

namespace Throng
{
    // The entities in view, with their ids and poses in arrays of the same order.
    public unsafe partial class Client
    {
        private readonly List<Entity> entities = new List<Entity>();
        private readonly Dictionary<ulong, Entity> entitiesById = new Dictionary<ulong, Entity>();
        private ulong[] ids = new ulong[64];
        private EntityPose[] poses = new EntityPose[64];
        private bool arePosesFresh;

        /// <summary>On rejoining, every entity leaves and enters afresh.</summary>
        public event Action<Entity>? Entered;

        /// <summary>An entity has changed in more than its position and facing.</summary>
        public event Action<Entity>? Changed;

        /// <summary>An entity has gone from view, and its fields with it.</summary>
        public event Action<Entity>? Left;

        /// <summary>Those in view, in no order.</summary>
        public IReadOnlyList<Entity> Entities => entities;

        /// <summary>Where to draw each of <see cref="Entities"/> in this frame.</summary>
        public ReadOnlySpan<EntityPose> Poses => new ReadOnlySpan<EntityPose>(FreshPoses, 0, entities.Count);

        /// <summary>0 until it first plays.</summary>
        public ulong AvatarId => Native.throng_client_avatar(Handle);

        /// <summary>The player's own entity, or null while it is not in view.</summary>
        public Entity? Avatar => Find(AvatarId);

        internal EntityPose[] FreshPoses => arePosesFresh ? poses : ReadPoses();

        /// <summary>Null if it is not in view.</summary>
        public Entity? Find(ulong id) => entitiesById.TryGetValue(id, out Entity? entity) ? entity : null;

        /// <summary>For <c>foreach</c> over those of one generated class, with no allocation.</summary>
        public EntitiesOf<T> All<T>() where T : Entity => new EntitiesOf<T>(entities);

        /// <summary>The generated subclass gives each type its own class.</summary>
        protected virtual Entity NewEntity(string type) => new Entity();

        private EntityPose[] ReadPoses()
        {
            fixed (ulong* which = ids)
            fixed (EntityPose* read = poses)
                Native.throng_client_poses(Handle, which, (uint)entities.Count, DrawTick, read);
            arePosesFresh = true;
            return poses;
        }

        private void DispatchChanges()
        {
            Native.Change change;
            while (IsOpen && Native.throng_client_next_change(handle, &change) != 0)
            {
                Entity? known = Find(change.Entity);
                if (change.Kind == Native.EntityEntered)
                    Enter(change.Entity);
                else if (known != null && change.Kind == Native.EntityChanged)
                    Changed?.Invoke(known);
                else if (known != null)
                    Forget(known);
            }
        }

        private void Enter(ulong id)
        {
            if (!(Find(Native.throng_client_entity(handle, id)) is Value fields))
                return;
            Entity entity = NewEntity(fields.Name);
            entity.EnterView(this, id, fields.Name);
            entity.ViewIndex = entities.Count;
            if (entities.Count == ids.Length)
            {
                Array.Resize(ref ids, ids.Length * 2);
                Array.Resize(ref poses, ids.Length);
            }
            ids[entity.ViewIndex] = id;
            poses[entity.ViewIndex] = entity.PoseAt(DrawTick);
            entities.Add(entity);
            entitiesById.Add(id, entity);
            Entered?.Invoke(entity);
        }

        private void Forget(Entity entity)
        {
            Entity last = entities[entities.Count - 1];
            entities[entity.ViewIndex] = last;
            ids[entity.ViewIndex] = last.Id;
            poses[entity.ViewIndex] = poses[last.ViewIndex];
            last.ViewIndex = entity.ViewIndex;
            entities.RemoveAt(entities.Count - 1);
            entitiesById.Remove(entity.Id);
            entity.LeaveView();
            Left?.Invoke(entity);
        }
    }

    /// <summary>See <see cref="Client.All{T}"/>.</summary>
    public struct EntitiesOf<T> where T : Entity
    {
        private readonly List<Entity> entities;
        private int index;

        internal EntitiesOf(List<Entity> entities)
        {
            this.entities = entities;
            index = -1;
        }

        public readonly T Current => (T)entities[index];

        public readonly EntitiesOf<T> GetEnumerator() => this;

        public bool MoveNext()
        {
            do
                index++;
            while (index < entities.Count && !(entities[index] is T));
            return index < entities.Count;
        }
    }
}
