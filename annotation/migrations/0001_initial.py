import annotation.models.fields
import annotation.models.study
import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
import time
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('state', models.CharField(db_default='live', default='live', max_length=10)),
                ('seats', models.IntegerField()),
                ('taken', models.IntegerField(db_default=0, default=0)),
                ('answered', models.IntegerField(db_default=0, default=0)),
                ('skips', models.IntegerField(db_default=0, default=0)),
                ('reopening', models.BigIntegerField(null=True)),
                ('key', models.CharField(max_length=200)),
                ('fields', annotation.models.fields.JSONText()),
                ('outputs', annotation.models.fields.JSONText(null=True)),
            ],
            options={
                'db_table': 'item',
            },
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(max_length=60, unique=True)),
                ('uid', models.CharField(default=annotation.models.study.random_id, max_length=16)),
                ('salt', models.CharField(default=annotation.models.study.random_id, max_length=16)),
                ('definition_json', models.TextField()),
                ('created_at', models.FloatField(default=time.time)),
                ('item_count', models.IntegerField(default=0)),
                ('largest_item', models.IntegerField(default=0)),
                ('field_names', annotation.models.fields.JSONText(default=list)),
                ('loader', models.CharField(default='', max_length=16)),
                ('loader_seen_at', models.FloatField(default=0)),
                ('reopenings', models.BigIntegerField(default=0)),
                ('version', models.BigIntegerField(default=0)),
            ],
            options={
                'db_table': 'study',
            },
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'user',
                'verbose_name_plural': 'users',
                'abstract': False,
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('lead', 'Lead'), ('owner', 'Owner')], default='annotator', max_length=10)),
                ('source', models.CharField(choices=[('invited', 'Invited'), ('imported', 'Imported'), ('simulated', 'Simulated')], default='invited', max_length=10)),
                ('removed', models.BooleanField(default=False)),
                ('answered', models.IntegerField(default=0)),
                ('answered_at', models.FloatField(null=True)),
                ('cursor', models.IntegerField(default=0)),
                ('reopening_cursor', models.BigIntegerField(default=0)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'member',
            },
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('first_owner', 'First Owner'), ('invitation', 'Invitation'), ('recovery', 'Recovery'), ('device', 'Device')], max_length=12)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.FloatField()),
                ('used', models.BooleanField(default=False)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('member', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
            ],
            options={
                'db_table': 'link',
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(max_length=10)),
                ('held_at', models.FloatField(null=True)),
                ('ahead', models.BooleanField(db_default=False, default=False)),
                ('order', annotation.models.fields.JSONText(null=True)),
                ('answers', annotation.models.fields.JSONText(null=True)),
                ('revision', models.BigIntegerField(db_default=0, default=0)),
                ('submitted_at', models.FloatField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.item')),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'assignment',
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', annotation.models.fields.JSONText()),
                ('submitted_at', models.FloatField(null=True)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='annotation.assignment')),
            ],
            options={
                'db_table': 'revision',
            },
        ),
        migrations.CreateModel(
            name='SavedReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.BigIntegerField()),
                ('computed_at', models.FloatField()),
                ('report', annotation.models.fields.JSONText()),
                ('charts', annotation.models.fields.JSONText()),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'saved_report',
            },
        ),
        migrations.CreateModel(
            name='PendingAnswers',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rows', models.TextField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'pending_answers',
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=20)),
                ('arguments', annotation.models.fields.JSONText(default=dict)),
                ('state', models.CharField(default='queued', max_length=10)),
                ('progress', models.FloatField(default=0)),
                ('attempts', models.IntegerField(default=0)),
                ('seen_at', models.FloatField(default=time.time)),
                ('result', annotation.models.fields.JSONText(null=True)),
                ('error', models.TextField(default='')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='annotation.study')),
            ],
            options={
                'db_table': 'job',
            },
        ),
        migrations.AddField(
            model_name='item',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('name', models.CharField(default='', max_length=100)),
                ('created_at', models.FloatField(default=time.time)),
                ('member', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='annotation.member')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'db_table': 'token',
            },
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='member_name_unique'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('study', 'user'), name='member_user_unique'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.CheckConstraint(condition=models.Q(('user', None), models.Q(('removed', False), ('source', 'invited')), _connector='OR'), name='member_sign_in_only_if_invited'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'report'), ('state__in', ['queued', 'running'])), fields=('study',), name='job_one_report_at_a_time'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('state', 'live'), ('taken__lt', models.F('seats'))), fields=['study', 'position'], name='item_open'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('state', 'live'), ('taken__lt', models.F('seats')), ('reopening__isnull', False)), fields=['study', 'reopening'], name='item_reopened'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='item_key_unique'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('study', 'position'), name='item_position_unique'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.CheckConstraint(condition=models.Q(('answered__gte', 0), ('answered__lte', models.F('taken')), ('taken__lte', models.F('seats'))), name='item_never_overfull'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['member', 'id'], name='assignment_history'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('status', 'held')), fields=['study'], name='assignment_held'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('status', 'skipped')), fields=['study', 'member'], name='assignment_skipped'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'member'), name='assignment_one_per_item_and_member'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('answers__isnull', False), ('status__in', ['submitted', 'surplus'])), models.Q(('answers__isnull', True), ('status__in', ['held', 'skipped', 'expired'])), _connector='OR'), name='assignment_answers_match_status'),
        ),
        migrations.AddConstraint(
            model_name='token',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('member', None), ('user__isnull', False)), models.Q(('member__isnull', False), ('user', None)), _connector='OR'), name='token_has_one_holder'),
        ),
    ]
