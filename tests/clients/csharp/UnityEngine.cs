// The members of Unity's that the spawner and the starter use, with no behaviour. They let the
// compiler check our side of each call, and prove nothing about Unity's.
#pragma warning disable CA1716, CA1720, CA1822, CA2211
using System;

namespace UnityEngine
{
    public enum PrimitiveType { Sphere, Capsule, Plane }

    public enum LightType { Directional }

    public enum RuntimeInitializeLoadType { AfterSceneLoad }

    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }
        public static Vector3 operator +(Vector3 a, Vector3 b) => default;
    }

    public struct Quaternion
    {
        public static Quaternion Euler(float x, float y, float z) => default;
    }

    public struct Color
    {
        public Color(float r, float g, float b) { }
    }

    public static class Mathf
    {
        public const float Rad2Deg = 57.29578f;
        public static float Max(float a, float b) => 0;
        public static float Sqrt(float a) => 0;
    }

    public static class Application
    {
        public static bool runInBackground { get; set; }
    }

    public static class Input
    {
        public static float GetAxisRaw(string name) => 0;
    }

    public static class GUILayout
    {
        public static void Label(string text) { }
        public static bool Button(string text) => false;
    }

    public static class PlayerPrefs
    {
        public static string GetString(string key) => "";
        public static void SetString(string key, string value) { }
        public static bool HasKey(string key) => false;
        public static void DeleteKey(string key) { }
        public static void Save() { }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string text) { }
    }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType type) { }
    }

    public class Object
    {
        public static T Instantiate<T>(T original, Transform parent) where T : Object => original;
        public static void Destroy(Object target) { }
    }

    public class Material : Object
    {
        public Color color { get; set; }
    }

    public class GameObject : Object
    {
        public GameObject(string name) { }
        public Transform transform => null;
        public static GameObject CreatePrimitive(PrimitiveType type) => null;
        public T AddComponent<T>() where T : Component => null;
        public T GetComponent<T>() => default;
        public void SetActive(bool value) { }
    }

    public class Component : Object
    {
        public Transform transform => null;
        public GameObject gameObject => null;
    }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Vector3 localPosition { get; set; }
        public Vector3 localScale { get; set; }
        public Quaternion localRotation { get; set; }
    }

    public class Renderer : Component
    {
        public Material material => null;
    }

    public class Camera : Component
    {
        public static Camera main => null;
    }

    public class Light : Component
    {
        public LightType type { get; set; }
    }

    public class MonoBehaviour : Component
    {
    }
}
